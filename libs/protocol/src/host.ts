import { z } from 'zod';

import { chatRequest, jsonObject, pluginEvent, toolSpec } from './chat.ts';
import { nothing, type Methods } from './contract.ts';
import { faultData } from './fault.ts';
import { platformAccess, platformCall } from './platform.ts';
import {
  description,
  hookName,
  metadataPatch,
  oauthToken,
  pluginKind,
  turnContext,
  valveScope,
} from './plugin.ts';

// Between a worker and a plugin's process. Each line on descriptor 3 is `[session, frame]`.
// The worker numbers sessions; one begins with its first frame and stands for one turn.

/** `arguments` is the model's own text, so that large integers stay exact. */
export const toolParams = z.object({ name: z.string(), arguments: z.string() });

/** One call in a chain: `workflow["tools"][tool].method(arguments)`. */
export const toolLink = z.object({
  tool: z.string().max(512),
  method: z.string().max(200),
  arguments: z.string(),
});
export type ToolLink = z.infer<typeof toolLink>;

/** What a plugin may ask of the turn that it runs in. */
export const turnMethods = {
  /** An event emitted by a filter, or outside any call. */
  event: { params: pluginEvent },
  /** Sent before the result of the call that made the edit. */
  metadata: { params: metadataPatch },
  /** `__event_call__`. Resolves to false when nobody answers. */
  ask: { params: pluginEvent, result: z.unknown() },
  /** The request as the model sees it, for `__messages__` and `__body__`. */
  conversation: { params: nothing, result: chatRequest },
  /** A pipe calling one of its `__tools__`, by key. */
  useTool: { params: toolParams, result: z.string() },
  /** Fails as the inner tool did. */
  runTool: { params: toolLink, result: z.string() },
} satisfies Methods;

/** The worker serves one more, by passing it on with the plugin's capability. */
export const workerMethods = { ...turnMethods, platform: platformCall } satisfies Methods;

export const checkValves = {
  /** Fails with `invalid_valves`, naming fields but never values. Returns those supplied. */
  params: z.object({ scope: valveScope, values: jsonObject }),
  result: jsonObject,
};

export const valveOptions = {
  /** Calls these methods of the valves' class. Gives each one's list, by its name. */
  params: z.object({ scope: valveScope, methods: z.array(z.string()), user: jsonObject }),
  result: z.record(z.string(), z.array(z.unknown())),
};

export const modelList = z.array(z.looseObject({ id: z.string(), name: z.string() }));
export type ModelList = z.infer<typeof modelList>;

/** `id` is the sub-action's, or else the function's. */
export const actionParams = z.object({ id: z.string(), body: jsonObject });

export const pipeParams = z.object({
  body: jsonObject,
  task: z.string().nullable(),
  /** `__tools__`, without the callables. */
  tools: z.record(z.string(), z.object({ tool_id: z.string(), spec: toolSpec })),
});

export const pipeOutput = z.union([
  /** A returned string: always the answer's text. */
  z.object({ text: z.string() }),
  /** A yielded string: text, or a server-sent event if it starts with `data:`. */
  z.object({ line: z.string() }),
  /** A dict or model: a chunk, a completion or an error. */
  z.object({ json: jsonObject }),
  /** Part of an event-stream response's body, cut anywhere. */
  z.object({ sse: z.string() }),
  z.object({ event: pluginEvent }),
]);
export type PipeOutput = z.infer<typeof pipeOutput>;

export const hostMethods = {
  /** Once per process, before anything else. */
  load: {
    params: z.object({
      kind: pluginKind,
      id: z.string(),
      source: z.string(),
      valves: jsonObject,
      state: z.enum(['per_user', 'shared']),
    }),
    result: description,
  },
  /** Before a process is stopped in good order. Runs a `Pipeline`'s `on_shutdown`. */
  unload: { params: nothing, result: nothing },
  /** Answered at once, unless the plugin is blocking the process. */
  ping: { params: nothing, result: nothing },
  /** First in every other session. `turn` is null outside a turn. */
  begin: {
    params: z.object({
      valves: jsonObject,
      userValves: jsonObject,
      turn: turnContext.nullable(),
      platform: platformAccess.nullish(),
      oauthToken: oauthToken.optional(),
      /** What a stream hook finds in every chunk. */
      envelope: jsonObject.optional(),
    }),
  },
  /** Another plugin's edit. */
  metadata: { params: metadataPatch },
  checkValves,
  valveOptions,
  /** Runs a `Pipeline`'s `on_startup` and `on_valves_updated` ahead of its first call. */
  prepare: { params: nothing, result: nothing },
  /** A manifold's `pipes`, with `self.name` prefixed to each name. */
  models: { params: nothing, result: modelList },
  /** An inlet also finds `__metadata__` as `body["metadata"]`, which is not sent back. */
  hook: { params: z.object({ hook: hookName, body: jsonObject }), result: jsonObject },
  /** Chunks are packed both ways. One on which the hook raises comes back unchanged, with the first such fault. */
  stream: {
    params: z.array(z.unknown()),
    result: z.object({ chunks: z.array(z.unknown()), fault: faultData.optional() }),
  },
  /** Events come as items, in order. The result is the text that the model reads. */
  tool: { params: toolParams, item: z.object({ event: pluginEvent }), result: z.string() },
  action: { params: actionParams, item: z.object({ event: pluginEvent }), result: z.unknown() },
  /** Tells an `Event` function of one of the platform's events. */
  observe: { params: jsonObject, result: nothing },
  pipe: { params: pipeParams, item: pipeOutput, result: nothing },
} satisfies Methods;
