import { describe, expect, test, vi } from 'vitest';

import { CONVERSATION, failure, HostProcess, python } from './host-process.fixture.ts';

const chunk = (content: string) => ({ choices: [{ delta: { content } }] });

describe.each(['def', 'async def'])('hooks written with %s', async (def) => {
  const host = await HostProcess.load(python`
    from fastapi import HTTPException

    class Filter:
        ${def} inlet(self, body):
            body["metadata"]["seen"] = self.seen = body["text"]
            return {**body, "text": "edited"}

        ${def} request(self, payload):
            if payload.get("refuse"):
                raise HTTPException(429, "Slow down")
            return payload.get("give")

        ${def} stream(self, chunk, __body__):
            delta = chunk["choices"][0]["delta"]
            text = delta["content"] = delta["content"].upper()
            assert text != "RAISE"
            return {"DROP": None, "TWICE": [chunk, chunk]}.get(text, chunk)

        ${def} outlet(self, body, __metadata__):
            body["seen"] = [self.seen, __metadata__["seen"]]
  `);

  test('share `self` and metadata from inlet to outlet', async () => {
    const turn = host.turn();
    expect(await turn.hook('inlet', { text: 'asked' })).toEqual({ text: 'edited' });
    expect(turn.patches).toEqual([{ set: { seen: 'asked' }, unset: [] }]);
    expect(await turn.hook('outlet')).toEqual({ seen: ['asked', 'asked'] });
  });

  test('refuse with a status, and may not return just anything', async () => {
    const turn = host.turn();
    expect(await failure(turn.hook('request', { refuse: true }))).toMatchObject({
      status: 429,
      message: 'Slow down',
    });
    expect(await failure(turn.hook('request', { give: 'text' }))).toMatchObject({
      message: '`request` gave str, not a dict.',
    });
  });

  test('rewrite, drop and add chunks, fetching the conversation once', async () => {
    const conversation = vi.fn(() => CONVERSATION);
    const { session } = host.turn({ conversation });
    const usage = { choices: [], usage: { total_tokens: 1 } };

    expect(await session.call('stream', ['a', 'drop', 'twice'].map(chunk))).toEqual({
      chunks: ['A', 'TWICE', 'TWICE'].map(chunk),
    });
    expect(await session.call('stream', [usage])).toEqual({ chunks: [usage] });
    expect(conversation).toHaveBeenCalledOnce();
  });

  test('give back untouched a chunk on which they raise, with the fault', async () => {
    expect(await host.turn().session.call('stream', ['raise', 'b'].map(chunk))).toEqual({
      chunks: ['raise', 'B'].map(chunk),
      fault: expect.objectContaining({ exception: 'AssertionError', line: 16 }),
    });
  });
});

test.each([
  [false, 'return body'],
  [false, '"Notes."; print(f"outlet: {body}"); logger.info("seen"); return body'],
  [true, 'body["messages"] = []; return body'],
  [true, 'body = {}; return body'],
  [true, 'print(body.pop("messages")); return body'],
  [true, 'print(f"{body.clear()}"); return body'],
  [true, 'self.mask(body); return body'],
  [true, 'return __user__'],
  [true, 'return body\n  outlet = lambda self, body: {}'],
  [true, 'return body\n  def outlet(self, body): return {}'],
])('outletEdits is %s for %j', async (edits, code) => {
  const host = await HostProcess.load(`class Filter:\n  def outlet(self, body, __user__): ${code}`);
  expect(host.description.outletEdits).toBe(edits);
});
