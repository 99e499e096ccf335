import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  about: [
    'The processes that run plugins and call models, as they are now.',
    'Os processos que executam plugins e chamam modelos, em tempo real.',
    '运行插件和调用模型的进程的实时状态。',
  ],
  empty: ['No worker is running', 'Nenhum worker em execução', '没有运行中的工作进程'],
  emptyHint: [
    'Turns fail until one starts.',
    'Os turnos falham até que um seja iniciado.',
    '在工作进程启动之前，对话都会失败。',
  ],
  full: ['Full', 'Lotado', '已满'],
  host: ['Host', 'Host', '主机'],
  leaving: ['Draining', 'Encerrando', '正在退出'],
  pool: ['Pool “{pool}”', 'Pool “{pool}”', '工作池“{pool}”'],
  sessions: ['In flight', 'Em andamento', '进行中'],
  worker: ['Worker', 'Worker', '工作进程'],
});
