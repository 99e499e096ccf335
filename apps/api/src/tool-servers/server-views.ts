import { epochSeconds } from '@penstock/protocol';
import type { Listing } from '@penstock/tool-server-registry';
import { z } from 'zod';

import { nameOf, type ToolServer } from './server-forms.ts';
import { choose, offeredName } from './tool-choice.ts';

export const serverStatus = z.object({
  id: z.string(),
  name: z.string(),
  /** `per_user`: each user's tools are listed with their own token. */
  state: z.enum(['ready', 'failing', 'disabled', 'per_user', 'unlisted']),
  error: z.string().nullable(),
  checked_at: z.int().nullable(),
  hash: z.string().nullable(),
  title: z.string().nullable(),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      writes: z.boolean(),
      chosen: z.boolean(),
    }),
  ),
  problems: z.array(z.object({ name: z.string(), reason: z.string() })),
});
export type ServerStatus = z.infer<typeof serverStatus>;

export function statusOf(server: ToolServer, listing: Listing | undefined): ServerStatus {
  const { title = null, tools = [], problems = [] } = listing?.catalogue ?? {};
  const { chosen, unmatched } = choose(server, tools);
  const isChosen = new Set(chosen);
  const reason = 'This entry of function_name_filter_list names no tool.';
  return {
    id: server.id,
    name: nameOf(server),
    state: stateOf(server, listing),
    error: listing?.error ?? null,
    checked_at: listing ? epochSeconds(listing.checkedAt) : null,
    hash: listing?.hash ?? null,
    title,
    tools: tools.map((tool) => ({
      name: offeredName(server, tool),
      description: tool.description,
      writes: tool.writes,
      chosen: isChosen.has(tool),
    })),
    problems: [
      ...problems,
      ...(listing?.catalogue ? unmatched : []).map((name) => ({ name, reason })),
    ],
  };
}

function stateOf(server: ToolServer, listing: Listing | undefined): ServerStatus['state'] {
  if (!server.isEnabled) return 'disabled';
  if (listing) return listing.error ? 'failing' : 'ready';
  return server.listsPerUser ? 'per_user' : 'unlisted';
}
