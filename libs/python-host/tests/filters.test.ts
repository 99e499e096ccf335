import { CONVERSATION, HostProcess, python } from '@penstock/testing/host';
import { expect, test, vi } from 'vitest';

const chunk = (content: string) => ({ choices: [{ delta: { content } }] });

test('an async stream hook fetches the conversation once, and keeps a chunk that fails', async () => {
  const host = await HostProcess.load(python`
    class Filter:
        async def stream(self, event, __body__):
            return {"choices": [], "share": 1 / len(event["choices"].pop()["delta"]["content"])}
  `);
  const conversation = vi.fn(() => CONVERSATION);
  const { session } = host.turn({ conversation });

  expect(await session.call('stream', [chunk('ab')])).toEqual({
    chunks: [{ choices: [], share: 0.5 }],
  });
  expect(await session.call('stream', [chunk('')])).toMatchObject({
    chunks: [chunk('')],
    fault: { exception: 'ZeroDivisionError' },
  });
  expect(conversation).toHaveBeenCalledOnce();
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
