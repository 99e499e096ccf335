import type { File } from '@penstock/db';
import { Fault, isSaved, jsonBytes, type JsonObject } from '@penstock/protocol';

import { ALL_USERS, asMember } from '../../access/index.ts';
import type { ChatFiles } from '../../chats/index.ts';
import { fileRecord, type Files, type Uploads } from '../../files/index.ts';
import { holds, need, reachOf, reachOver } from '../../plugins/policy/data-grants.ts';
import { type Invocation, type Operations, withinLimit } from './invocation.ts';

const FILE_ID = /^\w[\w.-]*$/;

function sizeOf({ meta, text }: { meta?: JsonObject | null; text?: string | null }): number {
  return jsonBytes(meta ?? {}) + Buffer.byteLength(text ?? '');
}

export function fileOperations(
  files: Files,
  uploads: Uploads,
  chatFiles: ChatFiles,
): Operations<'files.'> {
  const ofThisChat = async ({ caller, capability: { scope } }: Invocation): Promise<string[]> => {
    const { chat_id: id } = scope.labels;
    return [...scope.fileIds, ...(isSaved(id) ? await chatFiles.idsIn(caller, id) : [])];
  };

  const find = async (id: string, invocation: Invocation): Promise<File | undefined> => {
    const isAtHand = holds(invocation, 'user_data') || invocation.capability.scope.fileIds.has(id);
    if (!isAtHand && !(await ofThisChat(invocation)).includes(id)) {
      need(invocation, 'user_data', "a file that is not one of this chat's");
    }
    return files.find(reachOf(invocation), id);
  };

  /** A file of a knowledge base can be read, but not changed, by the base's readers. */
  const findToRead = async (id: string, invocation: Invocation): Promise<File | undefined> =>
    (await find(id, invocation)) ?? files.findShared(asMember(invocation.caller), id);

  const withText = (file: File, text?: string | null, extract?: boolean): Promise<File> | File => {
    if (text != null) return files.update({ id: file.userId }, file.id, { text, error: null });
    return extract ? uploads.extractText(file) : file;
  };

  return {
    'files.get': async ({ id }, invocation) => {
      const file = await findToRead(id, invocation);
      return file ? fileRecord(file) : null;
    },

    'files.list': async ({ user_id }, invocation) => {
      const isForOthers = user_id && user_id !== invocation.caller.id;
      const widest = isForOthers ? reachOver(invocation, user_id, 'files') : reachOf(invocation);
      const ids = holds(invocation, 'user_data') ? undefined : await ofThisChat(invocation);
      return withinLimit(await files.list(user_id ? { id: user_id } : widest, ids)).map(fileRecord);
    },

    'files.read': async ({ id }, invocation) => {
      const file = await findToRead(id, invocation);
      if (!file) return null;
      for await (const part of files.bytes(file)) {
        invocation.signal.throwIfAborted();
        await invocation.send(Buffer.from(part).toString('base64'));
      }
      return fileRecord({ ...file, text: undefined });
    },

    'files.create': async (form, { caller, capability: { scope } }) => {
      const id = form.id ?? undefined;
      if (id && (!FILE_ID.test(id) || (await files.find(ALL_USERS, id)))) {
        throw new Fault('invalid_request', `A new file cannot have the id "${id}".`);
      }
      const bytes = Buffer.from(form.base64, 'base64');
      scope.root.files.spend(bytes.length + sizeOf(form));
      const file = await files.create(caller, {
        id,
        name: form.filename,
        contentType: form.content_type ?? undefined,
        bytes: [bytes],
        meta: form.meta ?? {},
      });
      scope.fileIds.add(file.id);
      await chatFiles.add(caller, scope.labels.chat_id!, [file.id]);
      return fileRecord(await withText(file, form.text, form.process));
    },

    'files.update': async ({ id, meta, text, process }, invocation) => {
      let file = await find(id, invocation);
      if (!file) return null;
      invocation.capability.scope.root.files.spend(sizeOf({ meta, text }));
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
