import { jsonObject, toolServerPolicy, policy } from '@penstock/protocol';
import { egressGrant } from '@penstock/sandbox';
import { registeredServer } from '@penstock/tool-server-registry';
import { z } from 'zod';

import { grant, sharingFields } from '../access/index.ts';
import { apiKey } from '../connections/connection-forms.ts';

const authType = z.enum(
  ['none', 'bearer', 'api_key', 'system_oauth', 'oauth_2.1', 'oauth_2.1_static'],
  {
    error: ({ input }) =>
      input === 'session'
        ? "A user's Penstock session is never sent to a server. Use system_oauth or oauth_2.1"
        : undefined,
  },
);

const withoutLogin = z.refine<string>(
  (text) => !/^[^/]*\/\/[^/]*@/.test(text),
  'Expected a URL without credentials',
);
const url = z
  .url({ protocol: /^https?$/ })
  .max(2048)
  .check(withoutLogin)
  .refine((text) => !text.includes('#'), 'Expected a URL without a fragment');

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/)
  .refine((name) => !/^(host|connection|content-length|transfer-encoding)$/i.test(name));
const withoutNul = z.string().regex(/^[^\0]*$/);
const blank = z.literal('');

const info = z.looseObject({
  id: z
    .string()
    .regex(/^[\w.-]{0,64}$/, 'Expected at most 64 letters, digits, dots, dashes and underscores')
    .nullish(),
  name: z.string().max(256).nullish(),
  description: z.string().max(4096).nullish(),
  oauth_client_id: apiKey.nullish(),
  oauth_client_secret: apiKey.nullish(),
  oauth_client_metadata_url: z.url({ protocol: /^https$/ }).nullish(),
  oauth_any_issuer: z.boolean().nullish(),
  oauth_scope: apiKey.nullish(),
});

const config = z.looseObject({
  enable: z.boolean().nullish(),
  /** Names, between commas or in a list. */
  function_name_filter_list: z.union([z.string(), z.array(z.string())]).nullish(),
  confirm_writes: z.boolean().nullish(),
});

const policyChoices = toolServerPolicy.extend({ egress: z.array(egressGrant) }).partial();

/** Open WebUI's form, with what it takes to use SSE or a local command. */
export const serverForm = z
  .object({
    type: z.enum(['openapi', 'mcp']).default('openapi'),
    transport: z.enum(['http', 'sse', 'stdio']).nullish(),
    url: url.or(blank).nullish(),
    path: z.string().max(2048).check(withoutLogin).nullish(),
    spec_type: z.enum(['url', 'json']).nullish(),
    spec: z.union([z.string(), jsonObject]).nullish(),
    command: withoutNul.max(4096).nullish(),
    args: z.array(withoutNul).nullish(),
    env: policy.shape.env.nullish(),
    auth_type: authType.nullish(),
    key: apiKey.nullish(),
    headers: z.record(headerName, apiKey).or(blank).nullish(),
    config: config.extend(sharingFields).nullish(),
    info: info.nullish(),
    policy: policyChoices.nullish(),
  })
  .check(({ value: form, issues }) => {
    const need = (holds: unknown, path: string, message: string): void => {
      if (!holds) issues.push({ code: 'custom', input: form, path: [path], message });
    };
    const isMcp = form.type === 'mcp';
    const auth = form.auth_type ?? 'bearer';
    if (form.command || form.transport === 'stdio') {
      need(
        isMcp && form.command && !form.url,
        'command',
        'A local server is of the type mcp, with a command and no url',
      );
      need(
        /^(none|bearer)$/.test(auth) && !form.key,
        'auth_type',
        'A local server takes its keys in env',
      );
    } else need(form.url, 'url', 'Expected an http or https URL');
    need(isMcp || !form.url?.includes('?'), 'url', 'Expected a URL without a query');
    need(
      isMcp || !auth.startsWith('oauth_2.1'),
      'auth_type',
      'Only an MCP server has its own sign-in',
    );
    need(!isMcp || auth !== 'api_key', 'auth_type', "Give an MCP server's API key in headers");
    need(
      auth !== 'oauth_2.1_static' || form.info?.oauth_client_id,
      'info',
      'Expected oauth_client_id',
    );
    need(form.spec_type !== 'json' || form.spec, 'spec', "Expected the spec's text");
  });
export type ServerForm = z.infer<typeof serverForm>;

export const serversForm = z.object({ TOOL_SERVER_CONNECTIONS: z.array(serverForm).max(500) });
export type ServersForm = z.infer<typeof serversForm>;

/** A server as it is stored. It holds secrets: answer with `formOf` it. */
export const toolServer = registeredServer.extend({
  authType,
  key: z.string(),
  /** As they were given. The binding's are those that are sent. */
  headers: z.record(z.string(), z.string()),
  grants: z.array(grant),
  info,
  config,
  policyChoices,
});
export type ToolServer = z.infer<typeof toolServer>;

export function nameOf({ info: { name, id } }: ToolServer): string {
  return name || id!;
}

export function hasOwnSignIn({ authType: type }: ToolServer): boolean {
  return type.startsWith('oauth_2.1');
}
