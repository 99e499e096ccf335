import type { JsonObject, MetadataPatch } from '@penstock/protocol';

/** One object for the turn, whose edits travel as top-level patches. */
export class Metadata {
  /** Each value as the others know it, in JSON. */
  private known?: Map<string, string | undefined>;

  constructor(private readonly values: JsonObject) {}

  /** Hands the object to the plugin. Until then there can be no edits to look for. */
  share(): JsonObject {
    this.known ??= this.snapshot();
    return this.values;
  }

  apply({ set, unset }: MetadataPatch): void {
    for (const [key, value] of Object.entries(set)) {
      this.values[key] = value;
      this.known?.set(key, encoded(value));
    }
    for (const key of unset) {
      delete this.values[key];
      this.known?.delete(key);
    }
  }

  /** What changed since it was last asked. Values that are not JSON stay in this process. */
  takeEdits(): MetadataPatch | undefined {
    const { known } = this;
    if (!known) return undefined;
    const current = (this.known = this.snapshot());
    const changed = [...current].filter(([key, json]) => json && json !== known.get(key));
    const unset = [...known.keys()].filter((key) => !current.has(key));
    if (changed.length + unset.length === 0) return undefined;
    return { set: Object.fromEntries(changed.map(([key]) => [key, this.values[key]])), unset };
  }

  private snapshot(): Map<string, string | undefined> {
    return new Map(Object.entries(this.values).map(([key, value]) => [key, encoded(value)]));
  }
}

function encoded(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
