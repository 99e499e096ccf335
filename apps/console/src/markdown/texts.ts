import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  details: ['Details', 'Detalhes', '详情'],
  image: ['Image', 'Imagem', '图片'],
  openAt: ['open at {host}', 'abrir em {host}', '在 {host} 打开'],
  reasoning: ['Reasoning', 'Raciocínio', '推理过程'],
});
