import { randomUUID } from 'node:crypto';

import { Inject, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import {
  type ChatRequest,
  Fault,
  KILLED,
  type PluginEvent,
  type TurnContext,
} from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { FileAllowance, fileIdOf } from '../../files/index.ts';
import type { RequestHead } from '../../identity/caller.ts';
import type { KnowledgeReference } from '../../models/index.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import type { Questions } from './questions.ts';

/** What a turn shares with every call that its plugins make, however deep. */
interface Root {
  tokens: string[];
  files: FileAllowance;
  /** Once a tool, a pipe or an action may have started, a retry could repeat its effect. */
  mayHaveActed: boolean;
  /** Whether the caller may see only what the outlets pass. */
  isHeld: boolean;
}

/** What a turn brings within its plugins' reach. They cannot edit it, as they can its metadata. */
export interface Scope {
  root: Root;
  turnId: string;
  http: RequestHead;
  labels: Pick<ChatRequest, 'chat_id' | 'session_id' | 'id' | 'filter_ids'>;
  /** The filters that run. */
  filterIds: string[];
  /** Those attached to the request, and those that plugins have made since. */
  fileIds: Set<string>;
  /** Those that an inlet has edited or dropped, whose bytes the model's code must not read. */
  withheldFileIds: string[];
  /** What is attached to the model or the chat, for the knowledge tools. */
  knowledge: KnowledgeReference[];
  /** Empty until the inlets have had their say. */
  toolIds: string[];
  /** The plugins whose own calls led here, outermost first. */
  callers: InstalledPlugin[];
}

/** To be taken before any plugin has run. */
export function scopeOf(
  { id, metadata }: TurnContext,
  request: ChatRequest,
  http: RequestHead,
  settings: Settings,
): Scope {
  return {
    root: { tokens: [], files: new FileAllowance(settings), mayHaveActed: false, isHeld: false },
    turnId: id,
    http,
    labels: {
      chat_id: metadata.chat_id as string,
      id: metadata.message_id as string,
      session_id: request.session_id,
      filter_ids: request.filter_ids,
    },
    filterIds: metadata.filter_ids as string[],
    fileIds: new Set(request.files?.flatMap((entry) => fileIdOf(entry) ?? [])),
    withheldFileIds: [],
    knowledge: [],
    toolIds: [],
    callers: [],
  };
}

/** One plugin's access to the platform, in one turn. It holds nothing large, as it lingers. */
export interface Capability {
  scope: Scope;
  plugin: InstalledPlugin;
  /** The way to the user, while the plugin's session is open. */
  audience?: { onEvent: (event: PluginEvent) => void; questions: Questions };
  /** Calls in progress. */
  calls: Set<AbortController>;
  /** The size of their bodies. */
  bytes: number;
}

/** The capabilities that this replica has issued, by token. */
@Injectable()
export class Capabilities {
  private readonly issued = new Map<string, Capability>();
  private revokedWarrants = new Set<string>();

  constructor(
    private readonly audit: AuditLog,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  issue(scope: Scope, plugin: InstalledPlugin, audience: Capability['audience']): string {
    if (this.revokedWarrants.has(plugin.warrant)) throw KILLED;
    const token = `pc-${this.audit.replicaId}-${randomUUID()}`;
    this.issued.set(token, { scope, plugin, audience, calls: new Set(), bytes: 0 });
    scope.root.tokens.push(token);
    return token;
  }

  redeem(token: string): Capability {
    const capability = this.issued.get(token);
    if (!capability) throw this.ended();
    return capability;
  }

  /** The plugins' session has ended. */
  detach(tokens: string[]): void {
    for (const capability of tokens.flatMap((token) => this.issued.get(token) ?? [])) {
      capability.audience = undefined;
    }
  }

  /** The turn has run its course. Background tasks may go on for a while. */
  expire({ tokens }: Root): void {
    if (tokens.length === 0) return;
    const delay = this.settings.PENSTOCK_BACKGROUND_SECONDS * 1000;
    setTimeout(() => this.revoke(tokens, this.ended()), delay).unref();
  }

  /** Ends the capabilities, with their calls in progress. */
  revoke(tokens: string[], reason: Fault): void {
    for (const token of tokens) {
      for (const call of this.issued.get(token)?.calls ?? []) call.abort(reason);
      this.issued.delete(token);
    }
  }

  /** Ends the capabilities of killed plugins, issues them no more, and gives their turns' ids. */
  withdraw(revokedWarrants: string[]): Set<string> {
    const turnIds = new Set<string>();
    if (revokedWarrants.length === this.revokedWarrants.size) return turnIds;
    this.revokedWarrants = new Set(revokedWarrants);
    for (const [token, { plugin, scope }] of this.issued) {
      if (!this.revokedWarrants.has(plugin.warrant)) continue;
      turnIds.add(scope.turnId);
      this.revoke([token], KILLED);
    }
    return turnIds;
  }

  private ended(): Fault {
    const seconds = this.settings.PENSTOCK_BACKGROUND_SECONDS;
    const message = `The plugin's access has ended: its turn was stopped, or ended over ${seconds} s ago (PENSTOCK_BACKGROUND_SECONDS).`;
    return new Fault('forbidden', message, { status: 401 });
  }
}
