import { HttpException, Injectable } from '@nestjs/common';
import { Database } from '@penstock/db';
import { Fault, type PlatformOperation, platformOperations } from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import { z } from 'zod';

import { Answers } from '../chats/answers.ts';
import { ChatFiles, Chats } from '../chats/index.ts';
import { Files, Uploads } from '../files/index.ts';
import { actorOf } from '../identity/caller.ts';
import { Credentials } from '../identity/credentials.ts';
import { KnowledgeBases, KnowledgeFiles, Retrieval } from '../knowledge/index.ts';
import { Memories } from '../memories/index.ts';
import { ModelDirectory } from '../models/index.ts';
import { Notes } from '../notes/index.ts';
import { PluginCatalogue } from '../plugins/index.ts';
import { pluginEventOf } from '../plugins/installed-plugin.ts';
import type { Capability } from '../turns/running/capabilities.ts';
import { TurnServices } from '../turns/running/turn.ts';
import { callOperations } from './operations/calls.ts';
import { chatOperations } from './operations/chats.ts';
import { fileOperations } from './operations/files.ts';
import type { Invocation, Operations } from './operations/invocation.ts';
import { knowledgeOperations } from './operations/knowledge.ts';
import { peopleOperations } from './operations/people.ts';
import { personalOperations } from './operations/personal.ts';
import { pluginOperations } from './operations/plugins.ts';
import { tableOperations } from './operations/tables.ts';

const MAX_CALLS_AT_ONCE = 64;

/** What the audit keeps of a call's parameters: what it was about, and never content. */
const name = z
  .string()
  .regex(/^[^\p{C}]{1,512}$/u)
  .optional()
  .catch(undefined);
const subject = z.object({ id: name, user_id: name, model: name, tool_id: name, name }).catch({});

type Handler = (params: unknown, invocation: Invocation<unknown>) => Promise<unknown>;

/** Answers plugins' calls, each within its capability and grants, and on the record. */
@Injectable()
export class Platform {
  private readonly operations: Operations;

  constructor(
    private readonly services: TurnServices,
    private readonly credentials: Credentials,
    private readonly catalogue: PluginCatalogue,
    database: Database,
    directory: ModelDirectory,
    chats: Chats,
    answers: Answers,
    chatFiles: ChatFiles,
    files: Files,
    uploads: Uploads,
    bases: KnowledgeBases,
    entries: KnowledgeFiles,
    retrieval: Retrieval,
    memories: Memories,
    notes: Notes,
  ) {
    this.operations = {
      ...peopleOperations(database),
      ...chatOperations(chats, answers, services.settings),
      ...fileOperations(files, uploads, chatFiles),
      ...knowledgeOperations(bases, entries, retrieval),
      ...personalOperations(memories, notes),
      ...callOperations(services, directory),
      ...pluginOperations(catalogue),
      ...tableOperations(database),
    };
  }

  async call(
    capability: Capability,
    operation: string,
    params: unknown,
    served: Served<unknown>,
  ): Promise<unknown> {
    const { scope, plugin, calls } = capability;
    if (calls.size >= MAX_CALLS_AT_ONCE) {
      throw new Fault('overloaded', `A plugin may have ${MAX_CALLS_AT_ONCE} calls open at once.`);
    }
    const actor = actorOf(scope.http.caller!, scope.http);
    const event = pluginEventOf('platform.call', plugin, actor, subject.parse(params));
    const revocation = new AbortController();
    const call: Served<unknown> = {
      signal: AbortSignal.any([served.signal, revocation.signal]),
      send: (item) => served.send(item),
    };
    calls.add(revocation);
    try {
      return await this.services.audit.attempt(
        { ...event, hook: operation.replace(/[^ -~]/g, '?'), turnId: scope.turnId },
        () => this.perform(capability, operation, params, call).catch(asFault),
      );
    } finally {
      calls.delete(revocation);
    }
  }

  /** Reads the caller and the plugin afresh, so that a revocation counts at once. */
  private async perform(
    capability: Capability,
    operation: string,
    params: unknown,
    call: Served<unknown>,
  ): Promise<unknown> {
    if (!isOperation(operation)) {
      throw new Fault('forbidden', `\`${operation}\` is not open to plugins.`);
    }
    const { http } = capability.scope;
    const [caller, live] = await Promise.all([
      this.credentials.authorize(http, 'chat'),
      this.catalogue.find(capability.plugin.kind, capability.plugin.id),
    ]);
    call.signal.throwIfAborted();
    // A version on trial must not come by the live one's grants and valves.
    const plugin = live && capability.plugin.trial ? capability.plugin : live;
    if (!plugin?.isActive || +live!.createdAt !== +capability.plugin.createdAt) {
      throw new Fault('forbidden', 'The plugin has been switched off or removed.');
    }
    const invocation = { ...call, capability, plugin, caller, actor: actorOf(caller, http) };
    const handler = this.operations[operation] as Handler;
    return handler(platformOperations[operation].params.parse(params), invocation);
  }
}

function isOperation(text: string): text is PlatformOperation {
  return Object.hasOwn(platformOperations, text);
}

/** The services speak HTTP, and a session carries only faults. */
function asFault(error: unknown): never {
  if (error instanceof z.ZodError) throw new Fault('invalid_request', z.prettifyError(error));
  if (!(error instanceof HttpException)) throw error;
  const status = error.getStatus();
  throw new Fault(status === 401 ? 'forbidden' : 'invalid_request', error.message, { status });
}
