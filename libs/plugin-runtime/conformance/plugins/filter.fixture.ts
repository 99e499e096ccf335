/**
 * title: Olá
 */
import { type ChatRequest, defineFilter, Refusal } from '@penstock/sdk';

export default defineFilter({
  toggle: true,
  fileHandler: true,
  icon: 'data:image/png;base64,AA',
  turnState: () => ({ seen: null as unknown }),

  inlet(body, { turnState }) {
    body.metadata!['seen'] = turnState.seen = body['text'];
    return { ...body, text: 'edited' };
  },

  async request(body) {
    if (body['refuse']) throw new Refusal('Slow down', 429); // refuses here
    return body['give'] as ChatRequest;
  },

  stream(chunk) {
    const { delta } = chunk.choices[0]!;
    const text = (delta.content = delta.content!.toUpperCase());
    if (text === 'RAISE') throw new Error(text); // fails here
    if (text === 'DROP') return null;
    return text === 'TWICE' ? [chunk, chunk] : chunk;
  },

  async outlet(body, { turnState, metadata }) {
    body['seen'] = [turnState.seen, metadata['seen']];
  },
});
