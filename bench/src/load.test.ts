import { raw, say, ScriptedModel, sse } from '@penstock/testing/standalone';
import { expect, onTestFinished, test } from 'vitest';

import { applyLoad } from './load.ts';
import { FILLER } from './workloads.ts';

const answerTo = ({ body }) => body.messages.at(-1).content + FILLER.join('');
const faithful = (request) => say(answerTo(request));

async function loadOn(reply, plugins) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.always(reply);
  const endpoint = { url: model.url, token: 'none', fields: {}, plugins };
  return applyLoad(endpoint, 'burst', 0, new AbortController().signal);
}

test('counts each right answer', async () => {
  expect((await loadOn(faithful, 'plain')).firstTokenMs).toHaveLength(16);
});

test('rejects a target that skips its filters', async () => {
  await expect(loadOn(faithful, 'filtered')).rejects.toThrow('Wrong answer');
});

test('rejects a stream that never says it is done', async () => {
  const unfinished = (request) =>
    raw(sse({ choices: [{ delta: { content: answerTo(request) } }] }));
  await expect(loadOn(unfinished, 'plain')).rejects.toThrow('A stream ended with');
});
