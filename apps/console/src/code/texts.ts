import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  findings: ['Findings', 'Apontamentos', '检查结果'],
  keys: [
    'Tab indents. To leave the editor, press Escape and then Tab.',
    'Tab indenta. Para sair do editor, pressione Esc e depois Tab.',
    'Tab 键用于缩进。先按 Esc 再按 Tab 可离开编辑器。',
  ],
  line: ['Line {line}', 'Linha {line}', '第 {line} 行'],
  source: ['Source code', 'Código-fonte', '源代码'],
});

/** CodeMirror's own, by their English wording. `$` stands for a number. */
export const phrases = defineTexts({
  '$ unchanged lines': ['$ unchanged lines', '$ linhas sem alteração', '$ 行未更改'],
  all: ['all', 'todos', '全部'],
  'by word': ['by word', 'palavra inteira', '全字匹配'],
  close: ['close', 'fechar', '关闭'],
  Find: ['Find', 'Localizar', '查找'],
  'match case': ['match case', 'diferenciar maiúsculas', '区分大小写'],
  next: ['next', 'próximo', '下一个'],
  previous: ['previous', 'anterior', '上一个'],
  regexp: ['regexp', 'expressão regular', '正则表达式'],
  Replace: ['Replace', 'Substituir', '替换'],
  replace: ['replace', 'substituir', '替换'],
  'replace all': ['replace all', 'substituir todos', '全部替换'],
});
export const PHRASES = [
  '$ unchanged lines',
  'all',
  'by word',
  'close',
  'Find',
  'match case',
  'next',
  'previous',
  'regexp',
  'Replace',
  'replace',
  'replace all',
] as const;
