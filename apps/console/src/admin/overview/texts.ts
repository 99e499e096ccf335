import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  about: [
    'How often plugins run, how often they fail, and how long they take.',
    'Com que frequência os plugins são executados, quanto falham e quanto demoram.',
    '插件的运行次数、失败情况和耗时。',
  ],
  all: ['All plugins', 'Todos os plugins', '所有插件'],
  cut: [
    'This period holds more records than are read at once, so the figures begin at {time}.',
    'Este período tem mais registros do que são lidos de uma vez; os números começam em {time}.',
    '此时间段的记录超过单次读取上限，因此统计从 {time} 开始。',
  ],
  days: ['Last {count} days', 'Últimos {count} dias', '最近 {count} 天'],
  empty: [
    'No plugin ran in this period',
    'Nenhum plugin foi executado neste período',
    '此时间段内没有插件运行',
  ],
  errors: ['Errors', 'Erros', '错误'],
  hours: [
    '{count, plural, one {Last hour} other {Last # hours}}',
    '{count, plural, one {Última hora} other {Últimas # horas}}',
    '最近 {count} 小时',
  ],
  latency: ['Latency, 95th percentile', 'Latência, percentil 95', '延迟（第 95 百分位）'],
  median: ['Median', 'Mediana', '中位数'],
  p95: ['95th percentile', 'Percentil 95', '第 95 百分位'],
  period: ['Period', 'Período', '时间段'],
  records: ['Audit records', 'Registros de auditoria', '审计记录'],
});
