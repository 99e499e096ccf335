import type { JsonObject } from '@penstock/protocol';

import { attachment, type Uploads } from '../files/index.ts';
import type { Requester } from '../identity/caller.ts';
import type { CallContext } from '../turns/tools/tool-source.ts';
import type { ChatFiles } from './chat-files.ts';

export interface MadeFile {
  name: string;
  base64: string;
  /** Without one, it follows from the name. */
  contentType?: string;
}

/** What a tool made becomes the user's, and the chat's. Gives each file's name and address. */
export async function keepFiles(
  made: MadeFile[],
  { uploads, chatFiles }: { uploads: Uploads; chatFiles: ChatFiles },
  call: Requester & Pick<CallContext, 'sessions' | 'listener'>,
): Promise<JsonObject[]> {
  const { scope } = call.sessions;
  const files: JsonObject[] = [];
  for (const { name, base64, contentType } of made) {
    const bytes = Buffer.from(base64, 'base64');
    scope.root.files.spend(bytes.length);
    const { text: _, ...file } = await uploads.store(
      call,
      { name, contentType, bytes: [bytes] },
      scope.turnId,
    );
    scope.fileIds.add(file.id);
    await chatFiles.add(call.caller, scope.labels.chat_id!, [file.id]);
    files.push({
      ...attachment(file),
      type: /^image\/(png|jpeg|gif|webp)$/.test(file.contentType) ? 'image' : 'file',
    });
  }
  if (files.length > 0) await call.listener({ event: { type: 'files', data: { files } } });
  return files.map(({ name, url }) => ({ name, url }));
}
