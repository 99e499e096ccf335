import type { Database } from '@penstock/db';
import { type ServerBinding, serverBinding } from '@penstock/protocol';
import type { Vault } from '@penstock/secrets';
import { z } from 'zod';

/** The row of the configuration that holds the whole list, sealed. */
export const TOOL_SERVERS = 'tool servers';

/** As much of a server as listing its tools takes. The API keeps more beside it. */
export const registeredServer = z.object({
  /** As `tool_ids` names it. */
  id: z.string(),
  isEnabled: z.boolean(),
  /** Whether it shows its tools only to a user's own token, and so has a list for each user. */
  listsPerUser: z.boolean(),
  binding: serverBinding,
});

/** A URL's query and a command's arguments may hold keys, so the audit gets neither. */
export function auditedTarget({ command, url }: ServerBinding): string {
  return command || url.split('?')[0]!;
}

export async function readServers<Server>(
  { database, vault }: { database: Database; vault: Vault },
  schema: z.ZodType<Server>,
): Promise<{ value: Server[]; seal: string | null }> {
  const row = await database.prisma.configuration.findUnique({ where: { name: TOOL_SERVERS } });
  const value = row ? z.array(schema).parse(vault.open(row.sealed, TOOL_SERVERS)) : [];
  return { value, seal: row?.sealed ?? null };
}
