import type { File } from '@penstock/db';
import { Fault, type JsonObject } from '@penstock/protocol';

import { ALL_USERS } from '../../access/index.ts';
import { isSaved } from '../../chats/answers.ts';
import type { Chats } from '../../chats/index.ts';
import { fileIdOf, fileRecord, type Files, type Uploads } from '../../files/index.ts';
import {
  holds,
  type Invocation,
  need,
  type Operations,
  reachOf,
  reachOver,
  withinLimit,
} from './invocation.ts';

const LINK = /\/api\/v1\/files\/([\w-]+)/g;
const FILE_ID = /^\w[\w.-]*$/;

export function fileOperations(files: Files, uploads: Uploads, chats: Chats): Operations<'files.'> {
  /** The turn's files, and those that the saved chat's messages attach or link to. */
  const ofThisChat = async ({ caller, capability: { scope } }: Invocation): Promise<string[]> => {
    const { chat_id: id } = scope.labels;
    const chat = isSaved(id) ? await chats.find(caller, id) : undefined;
    const saved = (chat?.messages ?? []).flatMap(({ fields }) => [
      ...[fields.files].flat().flatMap((entry) => fileIdOf(entry) ?? []),
      ...Array.from(JSON.stringify(fields).matchAll(LINK), (link) => link[1]!),
    ]);
    return [...scope.fileIds, ...saved];
  };

  const find = async (id: string, invocation: Invocation): Promise<File | undefined> => {
    const isAtHand = holds(invocation, 'user_data') || invocation.capability.scope.fileIds.has(id);
    if (!isAtHand && !(await ofThisChat(invocation)).includes(id)) {
      need(invocation, 'user_data', "a file that is not one of this chat's");
    }
    return files.find(reachOf(invocation), id);
  };

  const withText = (file: File, text?: string | null, extract?: boolean): Promise<File> | File => {
    if (text != null) return files.update({ id: file.userId }, file.id, { text, error: null });
    return extract ? uploads.extractText(file) : file;
  };

  return {
    'files.get': async ({ id }, invocation) => {
      const file = await find(id, invocation);
      return file ? fileRecord(file) : null;
    },

    'files.list': async ({ user_id }, invocation) => {
      const isForOthers = user_id && user_id !== invocation.caller.id;
      const widest = isForOthers ? reachOver(invocation, user_id, 'files') : reachOf(invocation);
      const ids = holds(invocation, 'user_data') ? undefined : await ofThisChat(invocation);
      return withinLimit(await files.list(user_id ? { id: user_id } : widest, ids)).map(fileRecord);
    },

    'files.read': async ({ id }, invocation) => {
      const file = await find(id, invocation);
      if (!file) return null;
      for await (const part of files.bytes(file)) {
        invocation.signal.throwIfAborted();
        await invocation.send(Buffer.from(part).toString('base64'));
      }
      return fileRecord({ ...file, text: undefined });
    },

    'files.create': async (form, { caller, capability }) => {
      const id = form.id ?? undefined;
      if (id && (!FILE_ID.test(id) || (await files.find(ALL_USERS, id)))) {
        throw new Fault('invalid_request', `A new file cannot have the id "${id}".`);
      }
      const file = await files.create(caller, {
        id,
        name: form.filename,
        contentType: form.content_type ?? undefined,
        bytes: [Buffer.from(form.base64, 'base64')],
        meta: form.meta ?? {},
      });
      capability.scope.fileIds.add(file.id);
      return fileRecord(await withText(file, form.text, form.process));
    },

    'files.update': async ({ id, meta, text, process }, invocation) => {
      let file = await find(id, invocation);
      if (!file) return null;
      if (meta) {
        const merged = { ...(file.meta as JsonObject), ...meta };
        file = await files.update({ id: file.userId }, id, { meta: merged });
      }
      return fileRecord(await withText(file, text, process));
    },

    'files.delete': async ({ id }, invocation) => {
      const file = await find(id, invocation);
      if (file) await files.delete({ id: file.userId }, id);
      return file !== undefined;
    },
  };
}
