// The scripted model, in a process of its own. The model's name says how fast it streams.
import { callTools, pause, say, ScriptedModel } from '@penstock/testing/standalone';

import { FILLER, type Pace, paces } from './workloads.ts';

interface Request {
  model: Pace;
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
}

const model = await ScriptedModel.start();
model.models = Object.keys(paces);
model.always(({ body }) => {
  model.requests.length = 0;
  const { model: pace, messages, tools } = body as Request;
  const question = messages.findLast(({ role }) => role === 'user')?.content ?? '';
  const result = messages.findLast(({ role }) => role === 'tool')?.content;
  if (tools?.[0] && result === undefined) {
    const number = Number(/\d+/.exec(question)?.[0]);
    return callTools({ name: tools[0].function.name, arguments: { number } });
  }

  const { pauseMs } = paces[pace];
  const rest = pauseMs > 0 ? FILLER.flatMap((word) => [pause(pauseMs), word]) : FILLER;
  return say(result === undefined ? question : `${question} ${result}`, ...rest);
});
console.log(model.url);
