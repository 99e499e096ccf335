import type {
  ChatRequest,
  Chunk,
  HookName,
  JsonObject,
  Output,
  PluginEvent,
  ToolSpec,
  Transcript,
} from '@penstock/protocol';

// All that a turn needs from the world. Any promise here rejects once the turn has been stopped.

export interface Stage {
  filters: Filters;
  audience: Audience;
  limits: Limits;
  /** Finds the model and the tools that the filtered request names, if the caller may use them. */
  cast(request: ChatRequest): Promise<Cast>;
}

export interface Filters {
  /** Whether the answer's text is held for the outlets, or sent before they run. */
  outlets: 'hold' | 'after' | 'none';
  inlet(request: ChatRequest): Promise<ChatRequest>;
  request(request: ChatRequest): Promise<ChatRequest>;
  stream?: (chunks: Chunk[]) => Promise<Chunk[]>;
  outlet(transcript: Transcript): Promise<Transcript>;
  /** Events that filters emit go to this listener. */
  onEvent(listener: (event: PluginEvent, during: HookName) => void): void;
}

/** Whoever waits for the answer. A returned promise means that they are behind. */
export interface Audience {
  streamed: boolean;
  takesEvents: boolean;
  /** The model has begun to answer, though there may be nothing to show yet. */
  begin(): void;
  chunks(chunks: Chunk[]): Promise<void> | void;
  event(event: PluginEvent): Promise<void> | void;
}

export interface Limits {
  PENSTOCK_MAX_TOOL_ROUNDS: number;
  PENSTOCK_MAX_REQUEST_MB: number;
}

/** Takes what a model or a tool produces. A returned promise holds the producer back. */
export type Listener = (output: Output) => Promise<void> | void;

export interface Cast {
  /** The preset's parameters; `system` is its system prompt. */
  params: JsonObject;
  /** Under the names that the model sees. */
  tools: ToolSpec[];
  /** The tool that finds passages for the question, where the model is not left to call it. */
  searchTool?: string;
  /** The identifiers that outlets are told. `id` is the answer's. */
  labels: JsonObject & { id: string };
  /** `task` names a call that is made for the platform's own purposes. */
  callModel(request: ChatRequest, listener: Listener, task?: string): Promise<void>;
  /** Runs them in parallel. A tool's failure is its result, unless the turn cannot go on. */
  runTools(calls: ToolUse[], listener: Listener): Promise<string[]>;
  /** What `__messages__` and `__body__` hold from now on. */
  show(conversation: ChatRequest): void;
}

export interface ToolUse {
  name: string;
  arguments: string;
}
