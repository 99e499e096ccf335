/**
 * title: Action
 * description: A button that counts the words of an answer.
 * version: 0.1.0
 */
import { defineAction, textOf } from '@penstock/sdk';

export default defineAction({
  async action({ messages }, { emit }) {
    const words = textOf(messages.at(-1)).match(/\S+/g)?.length ?? 0;
    await emit({ type: 'notification', data: { type: 'info', content: `Words: ${words}` } });
  },
});
