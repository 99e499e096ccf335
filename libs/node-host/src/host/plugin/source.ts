import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';

import { Fault, faultData } from '@penstock/protocol';
import { Refusal } from '@penstock/sdk';
import { transform } from 'sucrase';

const MODULE = 'penstock-plugin.mjs';
const PLACE = /penstock-plugin\.mjs:(\d+)/g;
const MISSING_PACKAGE = /^Cannot find package '([^']+)'/;
/** The files, beside the host's own, that a plugin imports under these names. */
const PROVIDED = { '@penstock/sdk': 'sdk.mjs', zod: 'zod.mjs' };
const MAX_TEXT = 16_000;

/** A plugin's text. Its types are removed line for line, so a stack's numbers are the author's. */
export class Source {
  private readonly lines: string[];

  constructor(text: string) {
    this.lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  }

  /** Runs it as an ES module, and gives its default export. */
  async execute(packages: string | undefined): Promise<unknown> {
    const file = path.join(makeProject(packages), MODULE);
    writeFileSync(file, this.withoutTypes());
    try {
      return ((await import(pathToFileURL(file).href)) as { default?: unknown }).default;
    } catch (error) {
      throw this.importFault(error, file);
    }
  }

  /** What the plugin threw, with the steps that lie in its own source. */
  faultOf(thrown: unknown, lines = linesIn(thrown)): Fault {
    if (thrown instanceof Fault) return thrown;
    const exception = thrown instanceof Error ? String(thrown.name) : 'Error';
    const message = shortened(messageOf(thrown)) || exception;
    const steps = lines.map((at) => `  at plugin.ts:${at}\n    ${this.lines[at - 1]?.trim()}`);
    const status = thrown instanceof Refusal ? thrown.status : undefined;
    return new Fault('plugin_error', message, {
      exception,
      status: faultData.shape.status.safeParse(status).data,
      line: lines[0],
      traceback: steps[0] && `${exception}: ${message}\n${shortened(steps.join('\n'))}`,
    });
  }

  private withoutTypes(): string {
    try {
      const text = this.lines.join('\n');
      return transform(text, { transforms: ['typescript'], disableESTransforms: true }).code;
    } catch (error) {
      const { loc } = error as { loc?: { line: number } };
      throw this.faultOf(error, loc ? [loc.line] : []);
    }
  }

  /** Node gives no line for a module that it could not link or compile. */
  private importFault(error: unknown, file: string): Fault {
    if (linesIn(error).length > 0) return this.faultOf(error);
    const [, name] = MISSING_PACKAGE.exec(messageOf(error)) ?? [];
    if (name) {
      const quoted = [`'${name}`, `"${name}`];
      const at = this.lines.findIndex((line) => quoted.some((text) => line.includes(text)));
      const advice = new Error(`Cannot find package '${name}': name it in "requirements".`);
      return this.faultOf(advice, at < 0 ? [] : [at + 1]);
    }
    const { stderr } = spawnSync(process.execPath, ['--check', file], { encoding: 'utf8' });
    return this.faultOf(error, linesIn({ stack: stderr }));
  }
}

/** A folder from which Node finds the provided packages first, and then the plugin's own. */
function makeProject(packages: string | undefined): string {
  const outer = mkdtempSync(path.join(tmpdir(), 'plugin-'));
  if (packages) symlinkSync(path.join(packages, 'node_modules'), path.join(outer, 'node_modules'));
  const project = path.join(outer, 'project');
  for (const [name, file] of Object.entries(PROVIDED)) {
    const folder = path.join(project, 'node_modules', name);
    mkdirSync(folder, { recursive: true });
    symlinkSync(path.join(import.meta.dirname, file), path.join(folder, file));
    writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ exports: `./${file}` }));
  }
  return project;
}

/** Innermost first. */
function linesIn(thrown: unknown): number[] {
  const { stack } = Object(thrown) as { stack?: unknown };
  return [...String(stack).matchAll(PLACE)].map(([, line]) => Number(line));
}

/** `fetch` says only that it failed, and keeps the reason in its cause. */
function messageOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const reason = thrown.cause instanceof Error && thrown.cause.message;
  return reason ? `${thrown.message}: ${reason}` : String(thrown.message);
}

/** Cuts between words: the worker could not recognise half of a secret, to scrub it. */
function shortened(text: string): string {
  if (text.length <= MAX_TEXT) return text;
  return `${text.slice(0, Math.max(text.lastIndexOf(' ', MAX_TEXT), 0))} [...]`;
}
