import { defineTexts } from '../i18n/texts.ts';

export const labels = defineTexts({
  functions: ['Functions', 'Funções', '函数'],
  knowledge: ['Knowledge', 'Conhecimento', '知识库'],
  models: ['Models', 'Modelos', '模型'],
  tools: ['Tools', 'Ferramentas', '工具'],
});
