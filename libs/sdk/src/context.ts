import type { JsonObject, OAuthToken, ToolSpec, TurnContext } from '@penstock/protocol';

import type { ChatRequest, PluginEvent, Question } from './chat.ts';
import type { Platform } from './platform.ts';

export interface User {
  id: string;
  name: string;
  email: string;
  role: string;
}

/** The last argument of every entry point. */
export interface Context<
  Valves = unknown,
  UserValves = unknown,
  State = unknown,
  TurnState = unknown,
> {
  /** The plugin's own id. */
  readonly id: string;
  /** As they were when the turn began. */
  readonly valves: Valves;
  readonly userValves: UserValves;
  /**
   * This user's own, as a cache. An assignment to a field is seen by this turn, and by the user's
   * turns that start after it ends.
   */
  readonly state: State;
  /** Shared by this turn's calls, and gone when it ends. */
  readonly turnState: TurnState;
  readonly user: User;
  /** Null without the grant `oauth_token`, or if the user did not come by single sign-on. */
  readonly oauthToken: OAuthToken | null;
  /** The model's entry in the model list. */
  readonly model: JsonObject;
  /** Holds `chat_id`, `message_id` and `files`. JSON values put here reach the other plugins. */
  readonly metadata: JsonObject;
  /** The caller's HTTP request, without credentials. */
  readonly request: TurnContext['request'];
  /**
   * Aborts when the turn is stopped or the call times out: pass it to whatever you wait for.
   * If a call goes on regardless, its process is replaced.
   */
  readonly signal: AbortSignal;
  /** Sends a `status`, a `citation` or any other event, in order with the call's output. */
  readonly emit: (event: PluginEvent) => Promise<void>;
  /** Resolves to false when nobody answers. The wait does not count towards the time-out. */
  readonly ask: (question: Question) => Promise<unknown>;
  /** The request as the model sees it, with each round of tools so far. */
  readonly conversation: () => Promise<ChatRequest>;
  /** Users, chats, files and models, within the plugin's grants. Each call is audited. */
  readonly platform: Platform;
}

/** What a pipe's context has besides. */
export interface PipeExtras {
  /** Set when the call is a task, such as choosing tools or a title. */
  readonly task: string | null;
  /** The turn's tools by name. Each call is checked and audited. */
  readonly tools: Record<string, { spec: ToolSpec; call: (input?: object) => Promise<string> }>;
}
