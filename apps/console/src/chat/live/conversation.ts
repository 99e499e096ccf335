import { toast } from 'sonner';
import { v4 as uuid } from 'uuid';

import { ApiError, http } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { contentOf, type Fields, text } from '../fields.ts';
import { type Chat, chatQuery, type Message, refreshChat } from '../queries.ts';
import { LiveTurn, wasStopped } from './live-turn.ts';
import { Store } from './store.ts';

/** A turn or an action in progress. Its message is shown in place of the saved one. */
export interface Work {
  turn: LiveTurn;
  answer: Message;
  /** Given if the chat may not have it yet. */
  question?: Message;
  isAction?: boolean;
}

/** A question that was refused before it was saved. */
export interface Unsent {
  question: Message;
  answerId: string;
  reason: string;
}

const RETRY_MS = 1000;
const conversations = new Map<string, Conversation>();

/** What is going on in a saved chat. It goes on while the user looks at another page. */
export class Conversation {
  readonly work = new Store<Work | undefined>(undefined);
  readonly unsent = new Store<Unsent | undefined>(undefined);

  private constructor(readonly id: string) {}

  static of(id: string): Conversation {
    if (!conversations.has(id)) conversations.set(id, new Conversation(id));
    return conversations.get(id)!;
  }

  private get saved(): Chat['chat'] | undefined {
    return queryClient.getQueryData<Chat>(chatQuery(this.id).queryKey)?.chat;
  }

  /** A question that has been answered before gets another answer, in a new branch. */
  ask(question: Message, request: Fields): void {
    const { id, parentId, content, files } = question;
    const answer = { ...newMessage('assistant', id), model: request.model };
    const isFirst = !this.saved?.messages.length;
    const body = {
      ...request,
      chat_id: this.id,
      id: answer.id,
      user_message: { id, parentId, content, files },
      messages: [{ role: 'user', content: contentOf(question) }],
      background_tasks: { title_generation: isFirst },
    };
    this.unsent.set(undefined);
    void this.follow('/api/chat/completions', body, { answer, question }).then((error) => {
      if (!error || wasStopped(error)) return;
      this.unsent.set({ question, answerId: answer.id, reason: error.message });
    });
  }

  rejoin(answer: Message): void {
    if (this.work.get()) return;
    const path = `/api/v1/turns/${encodeURIComponent(answer.turn_id!)}/stream`;
    void this.follow(path, undefined, { answer });
  }

  press(action: string, answer: Message): void {
    const path = `/api/chat/actions/${encodeURIComponent(action)}`;
    const body = { model: text(answer.model), chat_id: this.id, id: answer.id };
    void this.follow(path, body, { answer, isAction: true }).then((error) => {
      if (error && !wasStopped(error)) toast.error(error.message);
    });
  }

  async stop(): Promise<void> {
    const work = this.work.get();
    if (work?.isAction) return work.turn.hangUp();
    // Until the model's first word, only the saved chat can tell the turn's id.
    while (work && this.work.get() === work) {
      if (!work.turn.id) await refreshChat(this.id);
      const turn = work.turn.id ?? this.runningTurnOf(work.answer);
      if (turn) return stopTurn(turn);
      await pause(RETRY_MS / 4);
    }
  }

  async show(message: string): Promise<void> {
    this.unsent.set(undefined);
    const { queryKey } = chatQuery(this.id);
    queryClient.setQueryData<Chat>(queryKey, (whole) => {
      const history = { ...whole!.chat.history, currentId: message };
      return { ...whole!, chat: { ...whole!.chat, history } };
    });
    const path = { id: this.id, message };
    await http.POST('/api/v1/chats/{id}/messages/{message}/show', { params: { path } });
  }

  private runningTurnOf({ id }: Message): string | undefined {
    return this.saved?.history.messages[id]?.turn_id;
  }

  private async follow(
    path: string,
    body: object | undefined,
    about: Omit<Work, 'turn'>,
  ): Promise<Error | undefined> {
    const settle = async (): Promise<void> => {
      await refreshChat(this.id);
      // The stream broke while the turn goes on. Once this lets go of it, the page joins it again.
      if (this.runningTurnOf(about.answer)) await pause(RETRY_MS);
      if (this.work.get()?.turn === turn) this.work.set(undefined);
    };
    const turn: LiveTurn = new LiveTurn(path, body, about.answer, {
      onAnswer: () => void settle(),
      onEvent: ({ type }) => void (type === 'chat:title' && refreshChat(this.id)),
    });
    this.work.set({ ...about, turn });
    const error = await turn.ended;
    await settle();
    return error;
  }
}

export function newMessage(role: string, parentId: string | null, fields: Fields = {}): Message {
  return { ...fields, role, id: uuid(), parentId, childrenIds: [] };
}

/** One that has just ended by itself needs no stopping. */
async function stopTurn(turn: string): Promise<void> {
  try {
    await http.POST('/api/v1/turns/{turn}/stop', { params: { path: { turn } } });
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  }
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
