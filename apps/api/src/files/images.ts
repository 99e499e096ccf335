import { buffer } from 'node:stream/consumers';

import { Injectable, Inject } from '@nestjs/common';
import { type ChatRequest, Fault, type Message } from '@penstock/protocol';
import { MEGABYTE, SETTINGS, type Settings } from '@penstock/settings';
import { z } from 'zod';

import { Files, NoSuchFile } from './files.ts';

type Part = Exclude<NonNullable<Message['content']>, string>[number];

/** Not SVG, which a model reads as text. */
const PICTURE = /^image\/(?!svg)/;
const UPLOAD = /^(?:([\w-]{1,128})|\/api\/v1\/files\/([\w-]{1,128})(?:\/content)?)$/;

const imagePart = z.object({
  type: z.literal('image_url'),
  image_url: z.looseObject({ url: z.string() }),
});
export const inlineImage = z.object({
  type: z.literal('image'),
  url: z.string().startsWith('data:image/'),
});
const attachedImage = z.union([
  inlineImage,
  z
    .object({ id: z.string(), content_type: z.string().regex(PICTURE) })
    .transform(({ id }) => ({ url: id })),
]);

export function isPicture({ contentType }: { contentType: string }): boolean {
  return PICTURE.test(contentType);
}

export function imageAt(url: string): Part {
  return { type: 'image_url', image_url: { url } };
}

/** Whether a message shows an upload, by its id or its path. */
export function showsUploads({ messages }: ChatRequest): boolean {
  return messages.some((message) => urlsIn(message).some(uploadIn));
}

/** Puts a user's images where a model, and before it the inlets, can see them. */
@Injectable()
export class Images {
  constructor(
    private readonly files: Files,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** An image among `files` that no message shows joins the last question. */
  async embed(
    owner: { id: string },
    request: ChatRequest,
    hasVision: boolean,
  ): Promise<ChatRequest> {
    if (!hasVision) return { ...request, messages: request.messages.map(withoutUploads) };
    const identity = (url: string): string => uploadIn(url) ?? url;
    const shown = new Set(request.messages.flatMap(urlsIn).map(identity));
    const unshown = (request.files ?? [])
      .flatMap((entry) => attachedImage.safeParse(entry).data?.url ?? [])
      .filter((url) => !shown.has(identity(url)));

    const budget = { bytes: this.settings.PENSTOCK_MAX_REQUEST_MB * MEGABYTE };
    const messages: Message[] = [];
    for (const message of withImages(request.messages, unshown)) {
      const content: Part[] = [];
      for (const part of partsOf(message)) content.push(await this.inline(owner, part, budget));
      messages.push(content.length > 0 ? { ...message, content } : message);
    }
    return { ...request, messages };
  }

  private async inline(
    owner: { id: string },
    part: Part,
    budget: { bytes: number },
  ): Promise<Part> {
    const image = imagePart.safeParse(part).data?.image_url;
    const id = image && uploadIn(image.url);
    if (!id) return part;
    const file = await this.files.find(owner, id);
    if (!file) throw new Fault('forbidden', new NoSuchFile(id).message, { status: 404 });
    if (!isPicture(file)) throw new Fault('invalid_request', `The file "${id}" is not an image.`);
    // Base64 takes four bytes for three.
    if ((budget.bytes -= (file.size * 4) / 3) < 0) {
      const limit = this.settings.PENSTOCK_MAX_REQUEST_MB;
      const message = `A conversation's images may be at most ${limit} MB (PENSTOCK_MAX_REQUEST_MB).`;
      throw new Fault('limit_exceeded', message);
    }
    const base64 = (await buffer(this.files.bytes(file))).toString('base64');
    return { ...part, image_url: { ...image, url: `data:${file.contentType};base64,${base64}` } };
  }
}

function withImages(messages: Message[], urls: string[]): Message[] {
  if (urls.length === 0) return messages;
  const images = urls.map(imageAt);
  const last = messages.findLastIndex(({ role }) => role === 'user');
  if (last < 0) return [...messages, { role: 'user', content: images }];
  const question = messages[last]!;
  const { content: text } = question;
  const own = typeof text === 'string' && text ? [{ type: 'text', text }] : partsOf(question);
  return messages.with(last, { ...question, content: [...own, ...images] });
}

function withoutUploads(message: Message): Message {
  if (!Array.isArray(message.content)) return message;
  const content = message.content.filter((part) => !uploadIn(urlOf(part) ?? ''));
  return { ...message, content };
}

function urlOf(part: Part): string | undefined {
  return imagePart.safeParse(part).data?.image_url.url;
}

function partsOf({ content }: Message): Part[] {
  return Array.isArray(content) ? content : [];
}

function urlsIn(message: Message): string[] {
  return partsOf(message).flatMap((part) => urlOf(part) ?? []);
}

function uploadIn(url: string): string | undefined {
  const [, id, idInPath] = UPLOAD.exec(url) ?? [];
  return id ?? idInPath;
}
