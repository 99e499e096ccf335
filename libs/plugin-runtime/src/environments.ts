import type { BuildStep, FetchLock, HostCommand, Toolchain } from '@penstock/installer';
import { NodeEnvironments } from '@penstock/node-host';
import { type Language, languageOf, type PluginBinding } from '@penstock/protocol';
import { CodeInterpreter, DocumentReader, PythonEnvironments } from '@penstock/python-host';
import { isNpmRequirement } from '@penstock/requirements';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

/** The one place where a worker tells the languages apart. */
export class Environments {
  private constructor(
    private readonly toolchains: Record<Language, Toolchain>,
    readonly documents: DocumentReader,
    readonly interpreter: CodeInterpreter,
  ) {}

  static async prepare(settings: Settings, sandbox: Sandbox): Promise<Environments> {
    const python = await PythonEnvironments.prepare(settings, sandbox);
    const typescript = await NodeEnvironments.prepare(settings, sandbox);
    const parts = { settings, sandbox, cache: python.cache };
    const documents = new DocumentReader({ ...parts, environment: python.base.folder });
    return new Environments({ python, typescript }, documents, new CodeInterpreter(parts));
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
