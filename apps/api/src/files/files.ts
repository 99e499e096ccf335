import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';

import { Inject, Injectable, NotFoundException } from '@nestjs/common';
import {
  Database,
  type File,
  type Prisma,
  type Statement,
  storableJson,
  storableText,
  type Transaction,
} from '@penstock/db';
import { Fault, type JsonObject } from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import { MEGABYTE, SETTINGS, type Settings } from '@penstock/settings';
import { lookup } from 'mime-types';

import { ownedWithin, type Principal, type Reach, readableBy } from '../access/index.ts';

const PART_BYTES = MEGABYTE / 2;
/** An upload that is still unfinished by then has lost its replica. */
const ABANDONED_AFTER_MS = 3_600_000;
const UNKNOWN_TYPE = 'application/octet-stream';
const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w.+-]{1,127}/;
const WITHOUT_TEXT = { omit: { text: true }, orderBy: { createdAt: 'desc' } } as const;

// Prisma and the embedded database convert `bytea` a byte at a time.
const WRITE_PART: Statement = {
  name: 'file-part-write',
  text: "INSERT INTO file_parts (file_id, position, bytes) VALUES ($1, $2, decode($3, 'base64'))",
};
const READ_PART: Statement = {
  name: 'file-part-read',
  text: "SELECT encode(bytes, 'base64') AS base64 FROM file_parts WHERE file_id = $1 AND position = $2",
};

type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface NewFile {
  /** For a plugin that has chosen one. */
  id?: string;
  name: string;
  /** By default, what the name suggests. */
  contentType?: string;
  bytes: Bytes;
  meta?: JsonObject;
}

export type FileChanges = Partial<Pick<File, 'name' | 'text' | 'error'> & { meta: JsonObject }>;

export class NoSuchFile extends NotFoundException {
  constructor(id: string) {
    super(`You have no file with the id "${id.slice(0, 100)}".`);
  }
}

@Injectable()
export class Files {
  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async create(owner: { id: string }, file: NewFile): Promise<File> {
    const { prisma } = this.database;
    const name = baseName(file.name);
    const createdAt = { lt: new Date(Date.now() - ABANDONED_AFTER_MS) };
    await prisma.file.deleteMany({ where: { userId: owner.id, hash: null, createdAt } });
    const { id } = await prisma.file.create({
      data: {
        id: file.id,
        userId: owner.id,
        name,
        contentType: typeOf(name, file.contentType),
        size: 0,
        meta: storableJson(file.meta ?? {}) as Prisma.InputJsonObject,
      },
    });
    try {
      return await prisma.file.update({ where: { id }, data: await this.store(id, file.bytes) });
    } catch (error) {
      await prisma.file.deleteMany({ where: { id } });
      throw error;
    }
  }

  async find(reach: Reach, id: string): Promise<File | undefined> {
    const where = { id, ...visibleWithin(reach) };
    return (await this.database.prisma.file.findFirst({ where })) ?? undefined;
  }

  /** A file in a knowledge base that the reader may read. */
  async findShared(reader: Principal, id: string): Promise<File | undefined> {
    const where = { id, ...sharedWith(reader) };
    return (await this.database.prisma.file.findFirst({ where })) ?? undefined;
  }

  async get(reach: Reach, id: string): Promise<File> {
    const file = await this.find(reach, id);
    if (!file) throw new NoSuchFile(id);
    return file;
  }

  /** The latest first, without their text. */
  list(reach: Reach, ids?: string[]): Promise<Omit<File, 'text'>[]> {
    return this.database.prisma.file.findMany({
      where: { ...visibleWithin(reach), id: ids && { in: ids } },
      ...WITHOUT_TEXT,
    });
  }

  /** Those of these that are the reader's, or in a knowledge base of theirs. The latest first. */
  listReadable(reader: Principal, ids: string[]): Promise<Omit<File, 'text'>[]> {
    const OR = [visibleWithin(reader), sharedWith(reader)];
    return this.database.prisma.file.findMany({ where: { id: { in: ids }, OR }, ...WITHOUT_TEXT });
  }

  /** Answers a worker's call for a file's content, in parts of base64. */
  async pour(file: Pick<File, 'id' | 'size'>, call: Served<string>): Promise<null> {
    for await (const part of this.bytes(file)) {
      if (call.signal.aborted) break;
      await call.send(Buffer.from(part).toString('base64'));
    }
    return null;
  }

  /** The content of a file that `get` or `find` gave, a part at a time. */
  async *bytes({ id: fileId, size }: Pick<File, 'id' | 'size'>): AsyncGenerator<Uint8Array> {
    for (let position = 0, read = 0; read < size; position++) {
      const [part] = await this.database.query<{ base64: string }>(READ_PART, [fileId, position]);
      if (!part) throw new NoSuchFile(fileId);
      const bytes = Buffer.from(part.base64, 'base64');
      read += bytes.length;
      yield bytes;
      await letOthersRun();
    }
  }

  /** Replaces the fields that are named. */
  async update(reach: Reach, id: string, changes: FileChanges): Promise<File> {
    const data = storableJson({ ...changes, name: changes.name && baseName(changes.name) });
    const [file] = await this.database.prisma.file.updateManyAndReturn({
      where: { id, ...visibleWithin(reach) },
      data: data as Prisma.FileUpdateInput,
    });
    if (!file) throw new NoSuchFile(id);
    return file;
  }

  async delete(reach: Reach, id: string, tx: Transaction = this.database.prisma): Promise<void> {
    const { count } = await tx.file.deleteMany({ where: { id, ...ownedWithin(reach) } });
    if (count === 0) throw new NoSuchFile(id);
  }

  private async store(fileId: string, content: Bytes): Promise<Pick<File, 'size' | 'hash'>> {
    const limit = this.settings.PENSTOCK_MAX_UPLOAD_MB;
    const hash = createHash('sha256');
    let [size, position] = [0, 0];
    for await (const bytes of inParts(content)) {
      size += bytes.length;
      if (size > limit * MEGABYTE) throw tooLarge(limit);
      hash.update(bytes);
      await this.database.query(WRITE_PART, [fileId, position++, bytes.toString('base64')]);
      await letOthersRun();
    }
    return { size, hash: hash.digest('hex') };
  }
}

export function tooLarge(limit: number): Fault {
  return new Fault('limit_exceeded', `A file may be at most ${limit} MB (PENSTOCK_MAX_UPLOAD_MB).`);
}

/** The embedded database answers without a turn of the event loop, so a large file would hold it. */
function letOthersRun(): Promise<void> {
  return setImmediate();
}

function visibleWithin(reach: Reach): Prisma.FileWhereInput {
  return { ...ownedWithin(reach), hash: { not: null } };
}

function sharedWith(reader: Principal): Prisma.FileWhereInput {
  return { bases: { some: { knowledge: readableBy(reader) } } };
}

function baseName(path: string): string {
  return storableText(path.split(/[\\/]/).at(-1)!.slice(-255)) || 'file';
}

function typeOf(name: string, declared = UNKNOWN_TYPE): string {
  const type = MEDIA_TYPE.exec(declared)?.[0].toLowerCase() ?? UNKNOWN_TYPE;
  return type === UNKNOWN_TYPE ? lookup(name) || type : type;
}

async function* inParts(content: Bytes): AsyncGenerator<Buffer<ArrayBuffer>> {
  let part = Buffer.allocUnsafe(PART_BYTES);
  let filled = 0;
  for await (const piece of content) {
    for (let taken = 0; taken < piece.length;) {
      const slice = piece.subarray(taken, taken + PART_BYTES - filled);
      part.set(slice, filled);
      taken += slice.length;
      filled += slice.length;
      if (filled < PART_BYTES) continue;
      yield part;
      [part, filled] = [Buffer.allocUnsafe(PART_BYTES), 0];
    }
  }
  if (filled > 0) yield part.subarray(0, filled);
}
