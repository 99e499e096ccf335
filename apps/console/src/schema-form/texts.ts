import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  badJson: [
    '{label} is not valid JSON.',
    '{label} não é um JSON válido.',
    '{label} 不是有效的 JSON。',
  ],
  noValves: ['There is nothing to set', 'Não há nada a configurar', '没有可配置的项'],
  onePerLine: ['One on each line', 'Um por linha', '每行一项'],
  reset: ['Use the default for {label}', 'Usar o padrão de {label}', '将 {label} 恢复为默认值'],
  stored: [
    'Stored. Type to replace it.',
    'Armazenado. Digite para substituir.',
    '已保存，输入即可替换。',
  ],
  unset: ['Not set', 'Não definido', '未设置'],
});
