import type { BuildStep, FetchLock, HostCommand, Toolchain } from '@penstock/installer';
import { NodeEnvironments } from '@penstock/node-host';
import { type Language, languageOf, type PluginBinding } from '@penstock/protocol';
import { PluginEnvironments } from '@penstock/python-host';
import { isNpmRequirement } from '@penstock/requirements';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

/** The one place where a worker tells the languages apart. */
export class Environments {
  private constructor(
    private readonly toolchains: Record<Language, Toolchain> & { python: PluginEnvironments },
  ) {}

  static async prepare(settings: Settings, sandbox: Sandbox): Promise<Environments> {
    return new Environments({
      python: await PluginEnvironments.prepare(settings, sandbox),
      typescript: await NodeEnvironments.prepare(settings, sandbox),
    });
  }

  get documents(): PluginEnvironments['documents'] {
    return this.toolchains.python.documents;
  }

  get interpreter(): PluginEnvironments['interpreter'] {
    return this.toolchains.python.interpreter;
  }

  build(requirements: string[], step: BuildStep): Promise<string | null> {
    const language = requirements.some(isNpmRequirement) ? 'typescript' : 'python';
    return this.toolchains[language].build(requirements, step);
  }

  hostFor(
    source: string,
    { lock, policy }: PluginBinding,
    fetchLock: FetchLock,
  ): Promise<HostCommand> {
    return this.toolchains[languageOf(source)].hostFor(lock, fetchLock, policy.memory_mb);
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.toolchains).map((toolchain) => toolchain.close()));
  }
}
