import { type Description, Fault, type ToolLink } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';

/** The method that a chain's call means. `depth` is how many chains lie above the one calling. */
export function linkedMethod(
  { tool, method }: ToolLink,
  { tools }: Pick<Description, 'tools'>,
  depth: number,
  { PENSTOCK_MAX_TOOL_DEPTH: limit }: Pick<Settings, 'PENSTOCK_MAX_TOOL_DEPTH'>,
): string {
  if (depth >= limit) {
    const message = `Tools may call tools at most ${limit} deep (PENSTOCK_MAX_TOOL_DEPTH).`;
    throw new Fault('limit_exceeded', message);
  }
  const names = tools.map(({ name }) => name);
  if (names.includes(method)) return method;
  if (method === 'run' && names.length === 1) return names[0]!;
  const message = `The tool "${tool}" has no \`${method}\`. Call one of: ${names.join(', ')}.`;
  throw new Fault('invalid_arguments', message);
}
