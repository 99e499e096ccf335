import { Injectable } from '@nestjs/common';
import type { ResultPart } from '@penstock/protocol';
import { extension } from 'mime-types';

import { ChatFiles } from '../chats/chat-files.ts';
import { keepFiles } from '../chats/made-files.ts';
import { Uploads } from '../files/index.ts';
import type { Requester } from '../identity/caller.ts';
import type { CallContext } from '../turns/tools/tool-source.ts';

/** A tool's result reaches the model as text. Whatever else it holds goes to the user, as files. */
@Injectable()
export class ResultFiles {
  constructor(
    readonly uploads: Uploads,
    readonly chatFiles: ChatFiles,
  ) {}

  async asText(parts: ResultPart[], tool: string, call: Requester & CallContext): Promise<string> {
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
      const [file] = await keepFiles([{ name, contentType, base64 }], this, call);
      texts.push(`[The user was given the file ${name} (${contentType}): ${String(file!.url)}]`);
    }
    return texts.join('\n');
  }
}
