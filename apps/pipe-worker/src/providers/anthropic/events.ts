import type { Anthropic } from '@anthropic-ai/sdk';
import type { Chunk, Delta, JsonObject } from '@penstock/protocol';

const FINISH_REASONS = new Map([
  ['tool_use', 'tool_calls'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'content_filter'],
]);

/** Says one streamed message's events as OpenAI's chunks. */
export class EventTranslator {
  private block?: Anthropic.ContentBlock;
  private calls = 0;
  private hasArguments = false;
  private hasSpoken = false;
  private counts: Partial<Anthropic.MessageDeltaUsage> = {};

  /** The opening event gives no chunk, so that an overload just after it can still be retried. */
  chunkFor(event: Anthropic.RawMessageStreamEvent): Chunk | undefined {
    switch (event.type) {
      case 'message_start':
        this.counts = event.message.usage;
        return undefined;
      case 'content_block_start':
        return this.chunk(this.open(event.content_block));
      case 'content_block_delta':
        return this.chunk(this.extend(event.delta));
      case 'content_block_stop':
        return this.chunk(this.close());
      case 'message_delta': {
        const { stop_reason: reason } = event.delta;
        const reported = Object.entries(event.usage).filter(([, count]) => count !== null);
        this.counts = { ...this.counts, ...Object.fromEntries(reported) };
        if (!reason) return undefined;
        return { ...this.chunk({}, FINISH_REASONS.get(reason) ?? 'stop')!, usage: this.usage() };
      }
      default:
        return undefined;
    }
  }

  private open(block: Anthropic.ContentBlock): Delta | undefined {
    this.block = { ...block };
    if (block.type === 'text' && block.text) return { content: block.text };
    if (block.type !== 'tool_use') return undefined;
    this.hasArguments = false;
    const called = { name: block.name, arguments: '' };
    return {
      tool_calls: [{ index: this.calls, id: block.id, type: 'function', function: called }],
    };
  }

  private extend(delta: Anthropic.RawContentBlockDelta): Delta | undefined {
    const { block } = this;
    if (delta.type === 'text_delta') return { content: delta.text };
    if (delta.type === 'input_json_delta' && block?.type === 'tool_use') {
      this.hasArguments ||= delta.partial_json !== '';
      return this.argumentsDelta(delta.partial_json);
    }
    if (block?.type !== 'thinking') return undefined;
    if (delta.type === 'signature_delta') block.signature = delta.signature;
    if (delta.type !== 'thinking_delta') return undefined;
    block.thinking += delta.thinking;
    return { reasoning_content: delta.thinking };
  }

  private close(): Delta | undefined {
    const { block } = this;
    if (block?.type === 'thinking' || block?.type === 'redacted_thinking') {
      return { thinking_blocks: [block] };
    }
    if (block?.type !== 'tool_use') return undefined;
    const rest = this.hasArguments ? undefined : this.argumentsDelta('{}');
    this.calls++;
    return rest;
  }

  private argumentsDelta(text: string): Delta {
    return { tool_calls: [{ index: this.calls, function: { arguments: text } }] };
  }

  private chunk(delta: Delta | undefined, reason: string | null = null): Chunk | undefined {
    if (!delta) return undefined;
    const role = !this.hasSpoken && { role: 'assistant' };
    this.hasSpoken = true;
    return { choices: [{ index: 0, delta: { ...role, ...delta }, finish_reason: reason }] };
  }

  /** OpenAI counts cached tokens among the prompt's, and Anthropic beside them. */
  private usage(): JsonObject {
    const { counts } = this;
    const cached = counts.cache_read_input_tokens ?? 0;
    const prompt = (counts.input_tokens ?? 0) + (counts.cache_creation_input_tokens ?? 0) + cached;
    const completion = counts.output_tokens ?? 0;
    return {
      prompt_tokens: prompt,
      completion_tokens: completion,
      total_tokens: prompt + completion,
      prompt_tokens_details: { cached_tokens: cached },
    };
  }
}
