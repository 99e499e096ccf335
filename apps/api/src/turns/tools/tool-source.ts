import type { Fault, JsonObject, ToolLink, ToolSpec } from '@penstock/protocol';
import type { Listener, ToolUse } from '@penstock/turn';

import type { Requester, RequestHead } from '../../identity/caller.ts';
import type { Snapshot } from '../../snapshots/snapshots.ts';
import type { Author } from '../running/ledger.ts';
import type { Sessions } from '../running/sessions.ts';
import type { KeptSessions } from './kept-sessions.ts';

/**
 * What one tool id names, ready to run for one user. The toolbox names its tools, checks access
 * before each round, audits each call, and turns a failure into a result that the model can read.
 */
export interface ToolSource extends Author {
  readonly id: string;
  /** Under the source's own names. */
  readonly specs: ToolSpec[];
  /** Whether its results are cited. Where it is not set, they are unless a call cites for itself. */
  readonly citation?: boolean | null;
  /** Whether a result of its stands in for the text of the turn's files. */
  readonly handlesFiles?: boolean;
  /** The ids of the tools that its calls may call, besides those of the turn. */
  readonly chains?: string[];
  /** Why it has no tools just now. That refuses a request which names it, but not a model that has it. */
  readonly unavailable?: Fault;

  /** Rejects with a `Fault`. It must end by its own deadline, and is never tried again. */
  call(use: ToolUse, context: CallContext): Promise<string>;
  /** For a source with versions: the one that a turn began with, under this one's settings. */
  keepingVersionOf?(earlier: ToolSource): ToolSource;
}

export interface CallContext {
  /** The turn's user, scope and questions, and its way to workers. What it opens ends with it. */
  sessions: Sessions;
  kept: KeptSessions;
  /** Takes the call's events. */
  listener: Listener;
  /** Added to the call's audit record. */
  detail: JsonObject;
  /** How many chains lie above the call. The model's own calls are at depth 0. */
  depth: number;
  /** Set if a chain made the call, and can take it back. */
  signal?: AbortSignal;
  /** Calls another tool, as a link of a chain. */
  follow(link: ToolLink, signal: AbortSignal): Promise<string>;
}

/** Who asks, and as of when. Rows are read through the snapshot, so that a warm turn reads none. */
export interface Viewer extends Requester {
  http: RequestHead;
  snapshot: Snapshot;
}

/** Knows the sources of one kind. */
export interface ToolProvider {
  /** Undefined if it has no such source, or the viewer may not use it. */
  find(id: string, viewer: Viewer): Promise<ToolSource | undefined>;
  /** Includes every id that the viewer is offered without naming it. */
  ids(viewer: Viewer): Promise<string[]>;
}

/** Injects the providers of all tools but plugins'. */
export const TOOL_PROVIDERS = Symbol('tool providers');
