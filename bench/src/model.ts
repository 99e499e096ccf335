// The scripted model, in a process of its own. The model's name says how fast it streams.
import { callTools, pause, type Reply, say, ScriptedModel } from '@penstock/testing/standalone';

import { filler, MODELS, paces, sharedClock, STREAM_PAUSE_MS, type Workload } from './workloads.ts';

interface Request {
  model: Workload['pace'];
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
  max_tokens: number;
}

const model = await ScriptedModel.start();
model.models = MODELS;
model.always(({ body }) => {
  model.requests.length = 0;
  const { model: pace, messages, tools, max_tokens } = body as Request;
  const question = messages.findLast(({ role }) => role === 'user')?.content ?? '';
  if (pace === 'streams') return stamped([question, ...filler(max_tokens)]);

  const result = messages.findLast(({ role }) => role === 'tool')?.content;
  if (tools?.[0] && result === undefined) {
    const number = Number(/\d+/.exec(question)?.[0]);
    return callTools({ name: tools[0].function.name, arguments: { number } });
  }

  const { pauseMs, chunks } = paces[pace];
  const rest = filler(chunks).flatMap((word) => (pauseMs > 0 ? [pause(pauseMs), word] : word));
  return say(result === undefined ? question : `${question} ${result}`, ...rest);
});
console.log(model.url);

/** Follows each word with `@` and the time. Thousands run at once, so it is cheaper than `say`. */
function stamped(words: string[]): Reply {
  const event = (delta: string, finish: string): string =>
    `data: {"id":"chatcmpl-scripted","created":1,"model":"streams","object":"chat.completion.chunk","choices":[{"index":0,"delta":{${delta}},"finish_reason":${finish}}]}\n\n`;
  return {
    send(response) {
      let sent = 0;
      const next = (): void => {
        response.write(event(`"content":"${words[sent]}@${sharedClock().toFixed(2)}"`, 'null'));
        if (++sent < words.length) return;
        clearInterval(timer);
        response.end(`${event('', '"stop"')}data: [DONE]\n\n`);
      };
      const timer = setInterval(next, STREAM_PAUSE_MS);
      response.once('close', () => clearInterval(timer));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      next();
    },
  };
}
