import { Readable } from 'node:stream';

import {
  Body,
  Controller,
  Delete,
  Get,
  Inject,
  Param,
  Post,
  Query,
  Req,
  Res,
} from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import type { File } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { MEGABYTE, SETTINGS, type Settings } from '@penstock/settings';
import contentDisposition from 'content-disposition';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { reachOf } from '../access/index.ts';
import { INERT_HEADERS } from '../http/inert.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { fileRecord, type FileView, fileView } from './file-views.ts';
import { Files, tooLarge } from './files.ts';
import { receiveForm } from './multipart.ts';
import { Uploads } from './uploads.ts';

const uploadQuery = z.object({ process: z.stringbool().default(true) });
const textForm = z.object({ content: z.string() });

/** A form is this much larger than its file, at most. */
const FORM_OVERHEAD = MEGABYTE;

const DOWNLOAD_HEADERS = { ...INERT_HEADERS, 'cache-control': 'private, no-store' };

@Controller('api/v1/files')
@Permit('user')
export class FilesController {
  constructor(
    private readonly files: Files,
    private readonly uploads: Uploads,
    private readonly audit: AuditLog,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Post()
  @Returns(fileView.extend({ status: z.boolean() }))
  async upload(
    @Req() request: FastifyRequest,
    @Query({ schema: uploadQuery }) query: z.infer<typeof uploadQuery>,
    @CurrentRequester() by: Requester,
  ): Promise<FileView & { status: boolean }> {
    const limit = this.settings.PENSTOCK_MAX_UPLOAD_MB;
    const declared = Number(request.headers['content-length']);
    if (declared > limit * MEGABYTE + FORM_OVERHEAD) throw tooLarge(limit);
    const { stored, metadata } = await receiveForm(request, (file) => this.uploads.store(by, file));
    const file = await this.files.update(by.caller, stored.id, { meta: { data: metadata } });
    return {
      status: true,
      ...fileRecord(query.process ? await this.uploads.extractText(file) : file),
    };
  }

  @Get()
  @Returns(z.array(fileView))
  async list(@CurrentCaller() caller: Caller): Promise<FileView[]> {
    return (await this.files.list(caller)).map(fileRecord);
  }

  @Get(':id')
  async get(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<JsonObject> {
    return fileRecord(await this.read(id, by));
  }

  @Get(':id/process/status')
  async status(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<unknown> {
    const { text: _, ...file } = await this.files.get(caller, id);
    return fileRecord(file).data;
  }

  @Get(':id/data/content')
  async text(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<JsonObject> {
    return { content: (await this.read(id, by)).text ?? '' };
  }

  @Post(':id/data/content/update')
  async setText(
    @Param('id') id: string,
    @Body({ schema: textForm }) { content }: z.infer<typeof textForm>,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<JsonObject> {
    await this.audit.attempt({ action: 'file.update', actor, detail: { file_id: id } }, () =>
      this.files.update(caller, id, { text: content, error: null }),
    );
    return { content };
  }

  @Get([':id/content', ':id/content/:name'])
  async download(
    @Param('id') id: string,
    @CurrentRequester() by: Requester,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const file = await this.read(id, by);
    await reply
      .headers(DOWNLOAD_HEADERS)
      .header('content-type', file.contentType)
      .header('content-length', file.size)
      .header('content-disposition', contentDisposition(file.name))
      .send(Readable.from(this.files.bytes(file), { objectMode: false }));
  }

  @Delete(':id')
  async delete(
    @Param('id') id: string,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<JsonObject> {
    await this.audit.change({ action: 'file.delete', actor, detail: { file_id: id } }, (tx) =>
      this.files.delete(reachOf(caller), id, tx),
    );
    return { message: 'The file was deleted.' };
  }

  /** An administrator, or a knowledge base's reader, may read another user's file, on the record. */
  private async read(id: string, { caller, actor }: Requester): Promise<File> {
    const file =
      (await this.files.findShared(caller, id)) ?? (await this.files.get(reachOf(caller), id));
    if (file.userId === caller.id) return file;
    const detail = { file_id: id, user_id: file.userId };
    await this.audit.record({ action: 'file.read', actor, detail }, 'success');
    return file;
  }
}
