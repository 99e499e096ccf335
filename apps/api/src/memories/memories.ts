import { randomUUID } from 'node:crypto';

import { Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database, type Memory, storableJson, type Transaction } from '@penstock/db';
import { Fault } from '@penstock/protocol';

import type { Requester } from '../identity/caller.ts';
import type { MemoryOperation } from './memory-forms.ts';
import { tidyPath } from './memory-search.ts';

const MAX_MEMORIES = 1000;

/** What each user has asked to have remembered. Nobody else reads it, whatever their role. */
@Injectable()
export class Memories {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** The latest first. */
  of({ id: userId }: { id: string }): Promise<Memory[]> {
    return this.database.prisma.memory.findMany({
      where: { userId },
      orderBy: { updatedAt: 'desc' },
    });
  }

  async change(by: Requester, operation: MemoryOperation): Promise<Memory> {
    return (await this.changeAll(by, [operation]))[0]!;
  }

  /** All or none. Gives each memory as its operation left it, or found it if it removed it. */
  changeAll({ caller, actor }: Requester, given: MemoryOperation[]): Promise<Memory[]> {
    const operations = storableJson(given).map((one) => ({
      ...one,
      id: one.action === 'add' ? randomUUID() : (one.id ?? ''),
    }));
    const detail = {
      user_id: caller.id,
      operations: operations.map(({ action, id }) => ({ action, id })),
    };
    return this.audit.change({ action: 'memory.update', actor, detail }, async (tx) => {
      const results: Memory[] = [];
      for (const operation of operations) results.push(await apply(tx, caller.id, operation));
      await requireRoom(tx, caller.id);
      return results;
    });
  }

  async forgetAll({ caller, actor }: Requester): Promise<void> {
    await this.audit.change(
      { action: 'memory.delete', actor, detail: { user_id: caller.id } },
      (tx) => tx.memory.deleteMany({ where: { userId: caller.id } }),
    );
  }
}

/** Call it after the change. */
export async function requireRoom(tx: Transaction, userId: string): Promise<void> {
  if ((await tx.memory.count({ where: { userId } })) <= MAX_MEMORIES) return;
  throw new Fault('limit_exceeded', `A user may have at most ${MAX_MEMORIES} memories.`);
}

async function apply(
  tx: Transaction,
  userId: string,
  { action, id, content, type, path }: MemoryOperation & { id: string },
): Promise<Memory> {
  if (action === 'add') {
    if (!content) throw new Fault('invalid_request', 'A new memory needs `content`.');
    return tx.memory.create({
      data: { id, userId, content, type: type ?? 'context', path: tidyPath(path) },
    });
  }
  const where = { id, userId };
  if ((await tx.memory.count({ where })) === 0) {
    throw new Fault('forbidden', `You have no memory with the id "${id}".`, { status: 404 });
  }
  if (action === 'remove') return tx.memory.delete({ where });
  const moves = action === 'move' || path != null;
  const data = {
    content: content ?? undefined,
    type: type ?? undefined,
    path: moves ? tidyPath(path) : undefined,
  };
  return tx.memory.update({ where, data });
}
