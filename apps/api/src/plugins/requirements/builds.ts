import { setTimeout as sleep } from 'node:timers/promises';

import { BadRequestException, ConflictException, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { type Build, Database, endBuild } from '@penstock/db';
import { JobQueue } from '@penstock/job-queue';
import { Fault, faultData, type Language } from '@penstock/protocol';
import { BaseSet, neededRequirements } from '@penstock/requirements';
import { v7 as uuid } from 'uuid';

import { pluginEventOf, type PluginKey } from '../installed-plugin.ts';
import { PluginCatalogue } from '../plugin-catalogue.ts';

const POLL_MS = 200;
/** Counted in this process's own polls, so that clocks need not agree. */
const SILENT_POLLS_ALLOWED = 75;
const BUILDS_LISTED = 10;

const UNATTENDED = new Fault('no_worker', 'No jobs service is attending to the build.');

type Order = Pick<Build, 'kind' | 'pluginId' | 'requirements' | 'baseHash'>;

/** Turns a plugin's `requirements` into a lock: jobs schedules the build, and a worker runs it. */
@Injectable()
export class Builds {
  private readonly base = new BaseSet();

  constructor(
    private readonly database: Database,
    private readonly queue: JobQueue,
    private readonly audit: AuditLog,
    private readonly catalogue: PluginCatalogue,
  ) {}

  /** The lock's hash, or null if the base set will do. An edit of the code alone keeps its lock. */
  async lockFor(
    plugin: PluginKey & { hash: string; language: Language; source: string },
    field: string | undefined,
    author: Actor | null,
  ): Promise<string | null> {
    const requirements = neededRequirements(plugin.language, field, this.base, plugin.source);
    if (requirements.length === 0) return null;

    const { kind, id } = plugin;
    const order = { kind, pluginId: id, requirements, baseHash: this.base.hash };
    const earlier = await this.database.prisma.build.findFirst({
      where: { ...order, requirements: { equals: requirements }, status: 'succeeded' },
      orderBy: { id: 'desc' },
    });
    if (earlier) return earlier.lockHash;

    const before = await this.catalogue.find(kind, id);
    const event = pluginEventOf('plugin.build', plugin, author, { requirements });
    const lock = await this.audit.attempt(event, () => this.build(order)).catch(showToAuthor);
    if (before?.versionId !== (await this.catalogue.find(kind, id))?.versionId) {
      throw new ConflictException(`Another save changed the ${kind} "${id}" during the build.`);
    }
    return lock;
  }

  /** Newest first. */
  latest({ kind, id }: PluginKey): Promise<Build[]> {
    return this.database.prisma.build.findMany({
      where: { kind, pluginId: id },
      orderBy: { id: 'desc' },
      take: BUILDS_LISTED,
    });
  }

  private async build(order: Order): Promise<string | null> {
    const { id } = await this.database.prisma.build.create({ data: { id: uuid(), ...order } });
    try {
      await this.queue.add('build-requirements', { build: id });
      return await this.outcomeOf(id);
    } catch (error) {
      await endBuild(this.database, id, { fault: Fault.from(error).data });
      throw error;
    }
  }

  private async outcomeOf(id: string): Promise<string | null> {
    let heardAt = 0;
    for (let silentPolls = 0; silentPolls < SILENT_POLLS_ALLOWED; silentPolls++) {
      await sleep(POLL_MS);
      const build = await this.database.prisma.build.findUnique({
        where: { id },
        omit: { log: true },
      });
      if (!build) throw new Fault('cancelled', 'It was deleted during the build.', { status: 409 });
      if (build.status === 'succeeded') return build.lockHash;
      if (build.status === 'failed') throw Fault.of(faultData.parse(build.fault));
      if (build.updatedAt.getTime() !== heardAt) silentPolls = 0;
      heardAt = build.updatedAt.getTime();
    }
    throw UNATTENDED;
  }
}

function showToAuthor(error: unknown): never {
  if (!(error instanceof Fault && error.code === 'build_failed')) throw error;
  throw new BadRequestException([error.message, error.data.traceback].filter(Boolean).join('\n\n'));
}
