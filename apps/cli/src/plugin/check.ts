import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

import { type Finding, review, type Shape, shapeOf } from '@penstock/plugin-source';
import { Fault } from '@penstock/protocol';
import pLimit from 'p-limit';

import { runOnce } from '../lifetime.ts';
import { type Draft, findDrafts, type Unreadable } from './drafts.ts';
import { explain, Workbench } from './workbench.ts';

const MAX_AT_ONCE = 4;

interface Report {
  path: string;
  /** Tells apart the plugins of one export file. */
  id: string;
  kind: Shape | null;
  /** Whether it builds and loads. Findings are for a person to judge. */
  ok: boolean;
  error: string | null;
  findings: Finding[];
  warnings: string[];
}

export function checkPlugins(paths: string[], { json = false }): Promise<never> {
  // Optimising ruff's WebAssembly takes longer than the whole check, and the exit waits for it.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  return runOnce(async (settings, lifetime) => {
    const drafts = (await Promise.all(paths.map(findDrafts))).flat();
    const workbench = await Workbench.open(settings, lifetime);
    const limit = pLimit(Math.min(availableParallelism(), MAX_AT_ONCE));
    const reports: Report[] = [];
    for (const pending of drafts.map((draft) => limit(check, draft, workbench))) {
      reports.push(await pending);
      if (!json) console.log(format(reports.at(-1)!));
    }
    const loaded = reports.filter(({ ok }) => ok).length;
    console.log(
      json ? JSON.stringify(reports, null, 2) : `\n${loaded} of ${reports.length} loaded.`,
    );
    return loaded === reports.length;
  });
}

async function check(draft: Draft | Unreadable, workbench: Workbench): Promise<Report> {
  const { path, id } = draft;
  const report: Report = {
    path,
    id,
    kind: null,
    ok: false,
    error: null,
    findings: [],
    warnings: [],
  };
  if ('error' in draft) return { ...report, error: draft.error };
  try {
    const { type, style, warnings } = (await workbench.load(draft)).description;
    Object.assign(report, { ok: true, kind: style === 'pipeline' ? style : type, warnings });
  } catch (error) {
    report.error = explain(error);
    if (Fault.from(error).code === 'limit_exceeded') return report;
    report.kind = shapeOf(draft.source);
  }
  return { ...report, findings: await review(draft.source) };
}

function format({ path, id, kind, ok, error, findings, warnings }: Report): string {
  const subject = [kind, /\.json$/i.test(path) && id].filter(Boolean).join(' ');
  const details = [
    ...(error?.split('\n') ?? []),
    ...warnings,
    ...findings.map(({ line, rule, message }) => `${path}:${line}: ${message} [${rule}]`),
  ];
  const heading = `${ok ? 'ok  ' : 'FAIL'} ${path}${subject && ` (${subject})`}`;
  return [heading, ...details].join('\n     ');
}
