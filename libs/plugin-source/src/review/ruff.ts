import { z } from 'zod';

import type { Category, Finding } from './finding.ts';
import type { PythonModule } from './python-module.ts';

const RULES: Partial<Record<Category, string[]>> = {
  eval: ['S102', 'S301', 'S302', 'S307', 'S506'],
  subprocess: ['S602', 'S603', 'S605', 'S606'],
  sql: ['S608'],
  tls: ['S323', 'S501'],
  timeout: ['S113'],
  blocking: ['210', '212', '220', '221', '222', '230', '250', '251'].map((code) => `ASYNC${code}`),
  state: ['PLW0603'],
};
const CATEGORIES = new Map(
  Object.entries(RULES).flatMap(([category, codes]) =>
    codes.map((code) => [code, category as Category]),
  ),
);

/** Where ruff's own words do not say what was found, or why it matters here. */
const MESSAGES: Record<string, string> = {
  S307: '`eval` runs text as code',
  S102: '`exec` runs text as code',
  PLW0603: 'A module global is assigned: all users share it, and other workers never see it',
};

const diagnostics = z.array(
  z.object({
    code: z.string().nullish(),
    message: z.string(),
    start_location: z.object({ row: z.int() }),
  }),
);

/** Ruff's WebAssembly build, so that no Python is needed. It is large, so it loads on first use. */
export async function ruffFindings({ source }: PythonModule): Promise<Finding[]> {
  const { PositionEncoding, Workspace } = await import('@astral-sh/ruff-wasm-nodejs');
  const settings = { 'target-version': 'py313', lint: { select: [...CATEGORIES.keys()] } };
  const workspace = new Workspace(settings, PositionEncoding.Utf16);
  try {
    // An author's `noqa` must not hide anything from a reviewer.
    const found = diagnostics.parse(workspace.check(source.replace(/noqa|ruff:/gi, '____')));
    return found.flatMap(({ code, message, start_location: { row: line } }) => {
      const category = CATEGORIES.get(code ?? '');
      return code && category
        ? { line, category, rule: code, message: MESSAGES[code] ?? message }
        : [];
    });
  } finally {
    workspace.free();
  }
}
