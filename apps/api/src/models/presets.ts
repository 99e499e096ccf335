import {
  BadRequestException,
  Injectable,
  NotFoundException,
  UnauthorizedException,
} from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database, type Prisma, type Transaction } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { grantsFrom, may, type Permission } from '../access/index.ts';
import type { Requester } from '../identity/caller.ts';
import type { ModelChanges, NewModelForm } from './model-forms.ts';
import { type Preset, presetOf } from './preset.ts';

type Columns = Partial<Omit<Prisma.ModelCreateInput, 'id' | 'userId'>>;

@Injectable()
export class Presets {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  async all(): Promise<Preset[]> {
    return (await this.database.prisma.model.findMany({ orderBy: { id: 'asc' } })).map(presetOf);
  }

  async find(id: string): Promise<Preset | undefined> {
    // A chat request may name anything, even text that the database refuses to look for.
    if (id.includes('\0')) return undefined;
    const row = await this.database.prisma.model.findUnique({ where: { id } });
    return row ? presetOf(row) : undefined;
  }

  async get(id: string, { caller, actor }: Requester, wanted: Permission): Promise<Preset> {
    const preset = await this.find(id);
    if (!preset) throw new NotFoundException(`There is no model "${id}".`);
    if (may(caller, wanted, preset)) return preset;

    const detail = { model: id, permission: wanted };
    await this.audit.record({ action: 'model.access', actor, detail }, 'denied');
    throw new UnauthorizedException(`You have no ${wanted} access to the model "${id}".`);
  }

  create(form: NewModelForm, actor: Actor): Promise<Preset> {
    const detail = detailOf(form);
    return this.audit.change({ action: 'model.create', actor, detail }, async (tx) => {
      const data = newRow(form, actor);
      const { count } = await tx.model.createMany({ data, skipDuplicates: true });
      // 401, as Open WebUI answers.
      if (count === 0) throw new UnauthorizedException(`Another model has the id "${form.id}".`);
      return saved(tx, form.id);
    });
  }

  /** Changes only the fields that the form names. */
  async update(changes: ModelChanges, by: Requester): Promise<Preset> {
    const { id, baseModelId } = await this.get(changes.id, by, 'write');
    const data = columnsOf(changes);
    // A preset opens its base to everyone it is shared with, so it must not be a way to any other.
    const isRebased = data.baseModelId !== undefined && data.baseModelId !== baseModelId;
    if (isRebased && by.caller.role !== 'admin') {
      throw new UnauthorizedException("Only an administrator may change a preset's base model.");
    }
    const event = { action: 'model.update', actor: by.actor, detail: detailOf(changes) };
    return this.audit.change(event, async (tx) => {
      await tx.model.updateMany({ where: { id }, data });
      return saved(tx, id);
    });
  }

  async toggle(id: string, by: Requester): Promise<Preset> {
    const { isActive } = await this.get(id, by, 'write');
    return this.update({ id, is_active: !isActive }, by);
  }

  /** All or nothing. Models that exist are updated. */
  async import(forms: NewModelForm[], actor: Actor): Promise<void> {
    const detail = { models: forms.map(detailOf) };
    await this.audit.change({ action: 'model.import', actor, detail }, async (tx) => {
      for (const form of forms) {
        const [create, update] = [newRow(form, actor), columnsOf(form)];
        await tx.model.upsert({ where: { id: form.id }, create, update });
        await saved(tx, form.id);
      }
    });
  }

  async delete(id: string, by: Requester): Promise<void> {
    await this.get(id, by, 'write');
    const event = { action: 'model.delete', actor: by.actor, detail: { model: id } };
    await this.audit.change(event, (tx) => tx.model.deleteMany({ where: { id } }));
  }
}

function columnsOf(form: ModelChanges): Columns {
  const base = form.base_model_id;
  return {
    name: form.name,
    baseModelId: base === '' || base === form.id ? null : base,
    meta: (form.meta ?? undefined) as Prisma.InputJsonObject | undefined,
    params: (form.params ?? undefined) as Prisma.InputJsonObject | undefined,
    grants: grantsFrom(form),
    isActive: form.is_active,
  };
}

export function newRow(form: NewModelForm, owner: { id: string }): Prisma.ModelCreateInput {
  const { meta = {}, params = {}, grants = [], ...others } = columnsOf(form);
  return { ...others, id: form.id, name: form.name, userId: owner.id, meta, params, grants };
}

/** Reads back what a transaction wrote, and refuses it if it left a preset on top of another. */
export async function saved(tx: Transaction, id: string): Promise<Preset> {
  const row = await tx.model.findUnique({ where: { id } });
  if (!row) throw new NotFoundException(`There is no model "${id}".`);
  if (row.baseModelId !== null) {
    const OR = [{ id: row.baseModelId, baseModelId: { not: null } }, { baseModelId: id }];
    const other = await tx.model.findFirst({ where: { OR } });
    if (other) {
      throw new BadRequestException(
        `"${id}" and "${other.id}" are both presets, so neither can be the other's base model.`,
      );
    }
  }
  return presetOf(row);
}

/** Says what decides who is served and through which filters, but not the prompt. */
export function detailOf(form: ModelChanges): JsonObject {
  return {
    model: form.id,
    base_model_id: form.base_model_id,
    is_active: form.is_active,
    access_grants: grantsFrom(form),
    filter_ids: form.meta ? (form.meta.filterIds ?? []) : undefined,
    tool_ids: form.meta ? (form.meta.toolIds ?? []) : undefined,
  };
}
