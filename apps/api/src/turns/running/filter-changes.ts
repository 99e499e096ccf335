import {
  type ChatRequest,
  Fault,
  isSaved,
  type PackedChunk,
  type PluginEvent,
  textOf,
  type Transcript,
  unpack,
} from '@penstock/protocol';
import { scrubber } from '@penstock/secrets';

import type { Caller } from '../../identity/caller.ts';
import { mayOnPlugin } from '../../plugins/plugin-access.ts';
import type { PlannedFilter } from '../planning/performers.ts';
import type { Run } from './ledger.ts';

/** For all of a turn's changes together. Those beyond it are reported without their texts. */
const MAX_LENGTH = 2 ** 21;

interface Change {
  changed: boolean;
  texts?: { before: string; after: string };
}

/** What each filter changed in a playground turn. It goes to the caller, and is stored nowhere. */
export class FilterChanges {
  private readonly changes = new Map<Run, Change>();
  private readonly secrets = new Set<string>();
  private length = 0;

  constructor(
    private readonly caller: Caller,
    request: ChatRequest,
  ) {
    if (caller.role !== 'admin' && caller.role !== 'author') {
      throw new Fault('forbidden', '`include_changes` is for administrators and authors.');
    }
    if (isSaved(request.chat_id) || !request.stream || !request.include_events) {
      const needs = '`stream`, `include_events` and a chat that is not saved';
      throw new Fault('invalid_request', `\`include_changes\` needs ${needs}.`);
    }
  }

  /** May be called again and again for a stream hook, whose texts add up. */
  note(run: Run, filter: PlannedFilter, given: unknown, returned: unknown): void {
    if ('binding' in filter) for (const secret of filter.binding.secrets) this.secrets.add(secret);
    const [before, after] = [readable(given), readable(returned)];
    const change = this.changes.get(run) ?? this.begin(run, filter);
    change.changed ||= before !== after;
    if (!change.texts || (before === after && run.intent.hook !== 'stream')) return;
    this.length += before.length + after.length;
    change.texts =
      this.length > MAX_LENGTH
        ? undefined
        : { before: change.texts.before + before, after: change.texts.after + after };
  }

  event(): PluginEvent {
    const scrub = scrubber([...this.secrets]);
    const changes = [...this.changes].map(([{ intent }, { changed, texts }]) => ({
      step_id: intent.id,
      changed,
      ...(changed && texts && scrub(texts)),
    }));
    return { type: 'filter:changes', data: { changes } };
  }

  /** After the inlets, an author reads only what their own filter read: the rest may be masked. */
  private begin(run: Run, filter: PlannedFilter): Change {
    const isShown =
      this.caller.role === 'admin' ||
      run.intent.hook === 'inlet' ||
      ('binding' in filter && mayOnPlugin(this.caller, 'code', filter.plugin));
    if (isShown) run.detail.shown_to_caller = true;
    const change = { changed: false, texts: isShown ? { before: '', after: '' } : undefined };
    this.changes.set(run, change);
    return change;
  }
}

/** A batch of chunks as its text; a body as one line for each field, and then its messages. */
function readable(value: unknown): string {
  if (Array.isArray(value)) {
    return (value as PackedChunk[])
      .map((one) => unpack(one).choices[0]?.delta.content ?? '')
      .join('');
  }
  const { messages, ...fields } = value as Transcript;
  const lines = Object.entries(fields)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${name}: ${JSON.stringify(field)}`);
  return [...lines.toSorted(), ...messages.map((one) => `[${one.role}] ${textOf(one)}`)].join('\n');
}
