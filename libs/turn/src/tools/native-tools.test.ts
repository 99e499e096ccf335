import { chatRequest, chunk } from '@penstock/protocol';
import { expect, test } from 'vitest';

import { conclude } from '../answer/conclusion.ts';
import { Reply } from '../answer/reply.ts';
import { NativeTools } from './native-tools.ts';

test("a call of the caller's custom tool comes back whole, in OpenAI's form", () => {
  const tools = [{ type: 'custom', custom: { name: 'sql' } }];
  const request = chatRequest.parse({ model: 'model', messages: [{ role: 'user' }], tools });
  const reply = new Reply();
  for (const fragment of [
    { index: 0, id: 'call', type: 'custom', custom: { name: 'sql', input: ' SELECT' } },
    { index: 0, custom: { input: ' 1\n' } },
  ]) {
    reply.add(chunk.parse({ choices: [{ delta: { tool_calls: [fragment] } }] }));
  }
  const servers = new NativeTools([{ name: 'now', description: '', parameters: {} }]);
  const { forServer, forCaller } = servers.callsIn(reply, request);

  const conclusion = conclude({ replies: [reply], text: '', unsent: '', held: false, forCaller });

  const call = { id: 'call', type: 'custom', custom: { name: 'sql', input: ' SELECT 1\n' } };
  const message = { role: 'assistant', content: null, refusal: null, tool_calls: [call] };
  expect(forServer).toEqual([]);
  expect(conclusion.completion().choices).toEqual([
    { index: 0, message, logprobs: null, finish_reason: 'tool_calls' },
  ]);
  expect(conclusion.lastChunks()[0]!.choices[0]!.delta.tool_calls).toEqual([{ ...call, index: 0 }]);
});
