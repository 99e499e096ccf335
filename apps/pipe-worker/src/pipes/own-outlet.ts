import type { HostedPlugin } from '@penstock/plugin-runtime';
import {
  type Chunk,
  Fault,
  type JsonObject,
  type PackedOutput,
  textChunk,
  transcript,
  unpack,
} from '@penstock/protocol';
import type { Served } from '@penstock/rpc';

/**
 * The `outlet` of a `Pipeline` that is a pipe. It runs here, on the instance that answered. If it
 * may edit the answer, it holds it, as a filter's would.
 */
export class OwnOutlet {
  private readonly chunks: Chunk[] = [];

  constructor(
    private readonly plugin: HostedPlugin,
    private readonly call: Served<PackedOutput>,
  ) {}

  readonly send: Served<PackedOutput>['send'] = (output, pace) => {
    if ('chunks' in output) for (const chunk of output.chunks) this.chunks.push(unpack(chunk));
    return 'chunks' in output && this.holds ? undefined : this.call.send(output, pace);
  };

  /** `scrub` takes the plugin's secrets out of the edited answer. */
  async run(
    request: JsonObject,
    labels: JsonObject,
    scrub: (text: string) => string,
  ): Promise<void> {
    const { chunks, plugin, call } = this;
    const content = chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join('');
    const usage = chunks.findLast((chunk) => chunk.usage)?.usage;
    const answer = { id: labels.id, role: 'assistant', content, ...(usage && { usage }) };
    const messages = [...transcript.parse(request).messages, answer];
    const body = { ...labels, model: request.model, messages };
    const edited = await plugin.call('hook', { hook: 'outlet', body }, { signal: call.signal });
    if (!this.holds) return;

    const last = transcript.safeParse(edited).data?.messages.at(-1);
    if (!last) throw new Fault('plugin_error', '`outlet` gave no messages.');
    const text = last.role === 'assistant' && typeof last.content === 'string' ? last.content : '';
    await call.send({ chunks: [textChunk(scrub(text)), ...chunks.flatMap(withoutText)] });
  }

  private get holds(): boolean {
    return this.plugin.description!.outletEdits && this.plugin.binding.policy.outlet === 'hold';
  }
}

/** Reasoning goes too, since the outlet has not read it. */
function withoutText({ choices, usage }: Chunk): Chunk[] {
  const kept = choices
    .filter(({ delta, finish_reason }) => delta.tool_calls ?? finish_reason)
    .map(({ index, delta: { tool_calls }, finish_reason }) => ({
      index,
      delta: { tool_calls },
      finish_reason,
    }));
  return kept.length > 0 || usage ? [{ choices: kept, usage }] : [];
}
