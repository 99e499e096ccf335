import { httpError, raw, say, ScriptedModel, sse } from '@penstock/testing/standalone';
import { expect, onTestFinished, test } from 'vitest';

import { holdStreams, takeTurns } from './load.ts';
import { askOpenAi } from './turn.ts';
import { filler, sharedClock } from './workloads.ts';

const plan = { seconds: 0, stopping: new AbortController().signal };
const answerTo = ({ body }) =>
  body.messages.at(-1).content + filler(body.max_tokens ?? 100).join('');
const faithful = (request) => say(answerTo(request));

async function endpointOf(reply, plugins, ...first) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.script(...first);
  model.always(reply);
  return { ask: askOpenAi(model.url), plugins };
}

const loadOn = async (reply, plugins) => takeTurns(await endpointOf(reply, plugins), 'burst', plan);

test('counts each right answer', async () => {
  expect((await loadOn(faithful, 'plain')).waitsMs).toHaveLength(16);
});

test('rejects a target that skips its filters', async () => {
  await expect(loadOn(faithful, 'filtered')).rejects.toThrow('Wrong answer');
});

test('rejects a stream that never says it is done', async () => {
  const unfinished = (request) =>
    raw(sse({ choices: [{ delta: { content: answerTo(request) } }] }));
  await expect(loadOn(unfinished, 'plain')).rejects.toThrow('A stream ended with');
});

test("takes a chunk's delay from the time that it carries", async () => {
  const stale = (request) => say(`${answerTo(request)}@${sharedClock() - 1000}`);
  const { waitsMs, failures } = await holdStreams(await endpointOf(stale, 'plain'), 1, plan);
  expect(failures).toEqual([]);
  expect(waitsMs).toHaveLength(1);
  expect(waitsMs[0]).toBeGreaterThan(1000);
});

test('counts a stream that fails', async () => {
  const endpoint = await endpointOf(faithful, 'plain', httpError(503));
  expect(String((await holdStreams(endpoint, 3, plan)).failures)).toContain('A turn gave 503');
});
