import { Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { z } from 'zod';

const NAME = 'tasks';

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
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  async get(): Promise<TaskConfig> {
    const row = await this.database.prisma.configuration.findUnique({ where: { name: NAME } });
    return this.open(row?.sealed);
  }

  /** Changes only the fields that are named. */
  update(changes: TaskChanges, actor: Actor): Promise<TaskConfig> {
    const detail = { fields: Object.keys(changes) };
    return this.audit.change({ action: 'tasks.update', actor, detail }, async (tx) => {
      // Writing first takes the epoch's lock, so that no other change comes between read and write.
      const data = { name: NAME, sealed: this.vault.seal({}, NAME) };
      await tx.configuration.createMany({ data, skipDuplicates: true });
      const where = { name: NAME };
      const { sealed } = await tx.configuration.findUniqueOrThrow({ where });
      const config = { ...this.open(sealed), ...changes };
      await tx.configuration.update({ where, data: { sealed: this.vault.seal(config, NAME) } });
      return config;
    });
  }

  private open(sealed: string | undefined): TaskConfig {
    return {
      ...DEFAULTS,
      ...(sealed && taskConfig.partial().parse(this.vault.open(sealed, NAME))),
    };
  }
}
