import { Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { z } from 'zod';

import { StoredFields } from '../configuration/stored-fields.ts';

/** Open WebUI's clients send null for a model that is not set. */
const model = z.string().max(512).nullable();
const template = z.string().max(20_000);

const taskConfig = z.object({
  /** Empty: the chat's own model. */
  TASK_MODEL: model,
  TASK_MODEL_EXTERNAL: model,
  ENABLE_TITLE_GENERATION: z.boolean(),
  ENABLE_TAGS_GENERATION: z.boolean(),
  ENABLE_FOLLOW_UP_GENERATION: z.boolean(),
  TITLE_GENERATION_PROMPT_TEMPLATE: template,
  TAGS_GENERATION_PROMPT_TEMPLATE: template,
  FOLLOW_UP_GENERATION_PROMPT_TEMPLATE: template,
});
export type TaskConfig = z.infer<typeof taskConfig>;

export const taskChanges = taskConfig.partial();
export type TaskChanges = z.infer<typeof taskChanges>;

const DEFAULTS: TaskConfig = {
  TASK_MODEL: '',
  TASK_MODEL_EXTERNAL: '',
  ENABLE_TITLE_GENERATION: true,
  ENABLE_TAGS_GENERATION: true,
  ENABLE_FOLLOW_UP_GENERATION: true,
  TITLE_GENERATION_PROMPT_TEMPLATE: '',
  TAGS_GENERATION_PROMPT_TEMPLATE: '',
  FOLLOW_UP_GENERATION_PROMPT_TEMPLATE: '',
};

@Injectable()
export class TaskSettings {
  private readonly stored: StoredFields<TaskConfig>;

  constructor(
    private readonly database: Database,
    vault: Vault,
    private readonly audit: AuditLog,
  ) {
    this.stored = new StoredFields('tasks', DEFAULTS, vault);
  }

  get(): Promise<TaskConfig> {
    return this.stored.read(this.database.prisma);
  }

  /** Changes only the fields that are named. */
  update(changes: TaskChanges, actor: Actor): Promise<TaskConfig> {
    const detail = { fields: Object.keys(changes) };
    return this.audit.change({ action: 'tasks.update', actor, detail }, (tx) =>
      this.stored.write(tx, changes),
    );
  }
}
