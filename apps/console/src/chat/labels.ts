import { defineTexts } from '../i18n/texts.ts';

/** Apart from the other texts, since the shell loads these. */
export const labels = defineTexts({
  newChat: ['New chat', 'Nova conversa', '新对话'],
  playground: ['Playground', 'Laboratório', '试验场'],
});
