import { type ChatRequest, Fault } from '@penstock/protocol';

import { Answer } from './answer/answer.ts';
import type { Conclusion } from './answer/conclusion.ts';
import { runOutlets } from './answer/outlets.ts';
import { flattenText } from './request/messages.ts';
import { forModel, usesPromptedTools } from './request/model-request.ts';
import type { Cast, Stage } from './stage.ts';
import { injectPassages } from './tools/injected-passages.ts';
import { NativeTools } from './tools/native-tools.ts';
import { consultTools } from './tools/prompted-tools.ts';

/** One turn: inlets, then the model and its tools until it stops, then outlets. */
export async function conduct(request: ChatRequest, stage: Stage): Promise<Conclusion> {
  const answer = new Answer(stage);
  const filtered = await stage.filters.inlet(flattenText(request));
  const cast = await stage.cast(filtered);

  const prompted = usesPromptedTools(filtered, cast.params);
  const tools = new NativeTools(prompted ? [] : cast.tools);
  let conversation = tools.offerIn(forModel(filtered, cast.params));
  refuseSeveralChoices(conversation, stage, cast);
  if (cast.searchTool) conversation = await injectPassages(conversation, stage, cast, answer);
  if (prompted) conversation = await consultTools(conversation, stage, cast, answer);

  for (let round = 0; ; round++) {
    cast.show(conversation);
    const sent = await stage.filters.request(conversation);
    const reply = await answer.hearModel(sent, (listener) => cast.callModel(sent, listener));
    const calls = tools.callsIn(reply, sent);

    if (calls.forServer.length === 0) {
      await runOutlets(answer, filtered, stage.filters, cast.labels);
      return answer.conclude(calls.forCaller);
    }
    if (round === stage.limits.PENSTOCK_MAX_TOOL_ROUNDS) throw tooManyRounds(round);
    const results = await answer.hear((listener) => cast.runTools(calls.forServer, listener));
    conversation = tools.followUp(conversation, reply, results);
  }
}

function refuseSeveralChoices({ n }: ChatRequest, { filters }: Stage, { tools }: Cast): void {
  if ((n ?? 1) > 1 && (filters.outlets !== 'none' || tools.length > 0)) {
    throw new Fault('invalid_request', 'With outlets or server tools, `n` can only be 1.');
  }
}

function tooManyRounds(limit: number): Fault {
  const message = `The model still called tools after ${limit} rounds (PENSTOCK_MAX_TOOL_ROUNDS).`;
  return new Fault('limit_exceeded', message, { status: 400 });
}
