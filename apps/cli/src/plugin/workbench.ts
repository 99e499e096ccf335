import { createHash, randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import {
  type BoundPlugin,
  effectivePolicy,
  type PolicyChoices,
  ValveSchema,
  withPlugin,
} from '@penstock/api/hosting';
import { Bus, MemoryWire } from '@penstock/bus';
import { admitSource, shapeOf } from '@penstock/plugin-source';
import {
  type Activity,
  activityService,
  buildService,
  DEFAULT_POOL,
  type Description,
  Fault,
  type JsonObject,
  languageOf,
  type PluginBinding,
  toolService,
} from '@penstock/protocol';
import { BaseSet, hashOfLock, neededRequirements } from '@penstock/requirements';
import type { Settings } from '@penstock/settings';

import type { Lifetime } from '../lifetime.ts';
import { serveWorkers } from '../serve.ts';
import type { Draft } from './drafts.ts';

export interface Setup {
  valves?: JsonObject;
  userValves?: JsonObject;
  policy?: PolicyChoices;
}

/** A draft that has been built and loaded, as it would be on being saved. */
export interface Specimen {
  id: string;
  description: Description;
  bind(setup: Setup): BoundPlugin;
}

/** The real workers and sandbox, in this process, with the command line in the API's place. */
export class Workbench {
  private readonly base = new BaseSet();
  private readonly locks = new Map<string, Promise<string | null>>();
  private readonly secretKey = randomBytes(32).toString('hex');

  private constructor(
    readonly settings: Settings,
    readonly bus: Bus,
  ) {}

  /** It leaves nothing behind but the packages in the cache. */
  static async open(
    given: Settings,
    lifetime: Lifetime,
    onActivity: (activity: Activity) => void = () => {},
  ): Promise<Workbench> {
    if (given.PENSTOCK_SANDBOX === 'off') {
      console.error('PENSTOCK_SANDBOX is off: plugins have your rights, and the whole network.');
    }
    const folder = await mkdtemp(path.join(tmpdir(), 'penstock-plugin-'));
    lifetime.own({ close: () => rm(folder, { recursive: true, force: true, maxRetries: 3 }) });
    const settings = { ...given, PENSTOCK_DATA_DIR: folder, PENSTOCK_POOL: DEFAULT_POOL };
    const wire = lifetime.own(new MemoryWire());
    const bus = lifetime.own(new Bus(wire, { role: 'api', pool: DEFAULT_POOL }));
    await bus.listen(activityService, DEFAULT_POOL, (session) =>
      session.serve({
        report: ({ activities }) => {
          for (const activity of activities) onActivity(activity);
          return null;
        },
        revoked: () => [],
      }),
    );
    await serveWorkers({
      settings: { ...settings, PENSTOCK_SHUTDOWN_GRACE_SECONDS: 1 },
      lifetime,
      wire,
    });
    return new Workbench(settings, bus);
  }

  async load({ id, source }: Draft, initial: Setup = {}): Promise<Specimen> {
    const manifest = admitSource(source, this.settings);
    const shape = shapeOf(source);
    const lock = await this.lockFor(
      neededRequirements(languageOf(source), manifest['requirements'], this.base, source),
    );
    const identity = {
      kind: shape === 'tool' || (shape === null && /\bTools?\b/.test(source)) ? 'tool' : 'function',
      id,
      hash: createHash('sha256').update(source).digest('hex'),
      lock: lock && hashOfLock(lock),
      installation: 1,
      ticket: '',
    } as const;
    const bind = (setup: Setup, description?: Description): BoundPlugin => ({
      binding: { ...identity, ...this.configure(setup, description) },
      hooks: description?.hooks ?? [],
      source: async () => source,
      lock: async () => lock!,
    });
    const description = await withPlugin(
      this.bus,
      toolService,
      bind(initial),
      (session) => session.call('describe', null),
      () => {},
    );
    return { id, description, bind: (setup) => bind(setup, description) };
  }

  private configure(
    { valves = {}, userValves = {}, policy = {} }: Setup,
    description?: Description,
  ): Pick<PluginBinding, 'policy' | 'valves' | 'userValves' | 'secrets'> {
    const env = { WEBUI_SECRET_KEY: this.secretKey, ...policy.env };
    // A skipped failure would be of no use to the author.
    const fixed = { env, pool: DEFAULT_POOL, on_error: 'block' } as const;
    const secrets = [
      ...new ValveSchema(description?.valves ?? null).secrets(valves),
      ...new ValveSchema(description?.userValves ?? null).secrets(userValves),
    ];
    return {
      policy: effectivePolicy({ ...policy, ...fixed }, description),
      valves,
      userValves,
      secrets,
    };
  }

  private async lockFor(requirements: string[]): Promise<string | null> {
    if (requirements.length === 0) return null;
    const key = requirements.join('\n');
    if (!this.locks.has(key)) {
      const session = this.bus.open(buildService, DEFAULT_POOL, {});
      this.locks.set(
        key,
        session.call('build', { requirements }).finally(() => session.close()),
      );
    }
    return this.locks.get(key)!;
  }
}

/** What an author is told of a failure. The unexpected is not theirs, and is thrown on. */
export function explain(error: unknown): string {
  if (!(error instanceof Fault)) throw error;
  const { message, line, exception, traceback, code } = error.data;
  const summary = [line && `Line ${line}`, exception, message].filter(Boolean).join(': ');
  return code === 'build_failed' && traceback ? `${summary}\n${traceback}` : summary;
}
