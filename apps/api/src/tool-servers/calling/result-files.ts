import { Injectable } from '@nestjs/common';
import type { ResultPart } from '@penstock/protocol';
import { extension } from 'mime-types';

import type { CallContext } from '../../chat/tools/tool-source.ts';
import { ChatFiles } from '../../chats/chat-files.ts';
import { attachment, Uploads } from '../../files/index.ts';
import type { Requester } from '../../identity/caller.ts';

/** A tool's result reaches the model as text. Whatever else it holds goes to the user, as files. */
@Injectable()
export class ResultFiles {
  constructor(
    private readonly uploads: Uploads,
    private readonly chatFiles: ChatFiles,
  ) {}

  async asText(
    parts: ResultPart[],
    tool: string,
    by: Requester,
    { sessions: { scope }, listener }: CallContext,
  ): Promise<string> {
    const texts: string[] = [];
    for (const part of parts) {
      if ('text' in part) {
        texts.push(part.text);
        continue;
      }
      const { mediaType: contentType, base64 } = part;
      const name = (part.name ?? `${tool}.${extension(contentType) || 'bin'}`).replace(
        /[^\w.-]/g,
        '_',
      );
      const bytes = Buffer.from(base64, 'base64');
      scope.root.files.spend(bytes.length);
      const file = await this.uploads.store(
        by,
        { name, contentType, bytes: [bytes], meta: {} },
        scope.turnId,
      );
      scope.fileIds.add(file.id);
      await this.chatFiles.add(by.caller, scope.labels.chat_id!, [file.id]);

      const entry = {
        ...attachment(file),
        ...(contentType.startsWith('image/') && { type: 'image' }),
      };
      await listener({ event: { type: 'files', data: { files: [entry] } } });
      const url = `/api/v1/files/${file.id}/content`;
      texts.push(
        `[The user was given the file ${name} (${contentType}, ${bytes.length} bytes): ${url}]`,
      );
    }
    return texts.join('\n');
  }
}
