import { rm } from 'node:fs/promises';

import { callTools, NpmRegistry, say, scratchCache, usePenstock } from '@penstock/testing';
import { afterAll, expect, test } from 'vitest';

const [registry, cache] = await Promise.all([NpmRegistry.start(), scratchCache()]);
afterAll(async () => {
  registry.close();
  await rm(cache, { recursive: true });
});
const penstock = usePenstock({ settings: { ...registry.settings, PENSTOCK_CACHE_DIR: cache } });

const TOOL = `/**
 * title: Greeter
 * requirements: @acme/greet@^1
 */
import { readFileSync } from 'node:fs';
import { greet } from '@acme/greet';
import { defineTools, secret, z } from '@penstock/sdk';

export default defineTools({
  valves: z.object({ token: secret() }),
  tools: {
    greet: {
      description: 'Greets the caller.',
      run: (_, { user, valves }) => greet(user.email) + ' ' + valves.token,
    },
    read: {
      description: 'Reads a file.',
      input: z.object({ file: z.string() }),
      run: ({ file }) => readFileSync(file, 'utf8'),
    },
    get: {
      description: 'Gets a page.',
      input: z.object({ url: z.url() }),
      run: async ({ url }, { signal }) => (await fetch(url, { signal })).status,
    },
  },
});`;

test('a tool runs with its locked packages and its valves, in the sandbox', async () => {
  await registry.publish({ name: 'word', version: '1.0.0' }, 'export default "Hello";');
  await registry.publish(
    { name: '@acme/greet', version: '1.2.0', dependencies: { word: '*' } },
    'import word from "word"; export const greet = (name) => `${word}, ${name}`;',
  );
  const tool = await penstock.installTool(TOOL, { valves: { token: 'a-secret-token' } });
  const use = async (name: string, given = {}) => {
    penstock.model.script(callTools({ name, arguments: given }));
    return (await penstock.admin.chat('Go on', { tool_ids: [tool.id] })).text;
  };

  const greeting = await use('greet');
  expect(greeting).toMatch(/^Hello, \S+@/);
  expect(greeting).not.toContain('a-secret-token');
  expect((await penstock.admin.get(`${tool.path}/lock`)).text).toContain('node_modules/word');
  expect(await use('read', { file: import.meta.filename })).toContain('EACCES');

  const url = `http://${registry.host}/`;
  expect(await use('get', { url })).toContain('EACCES');
  await tool.setPolicy({ egress: [registry.host] });
  expect(await use('get', { url })).toBe('401');

  await expect(tool.update(`${TOOL}\nconst broken: = 1;`)).rejects.toThrow('at line 28');
});

test('the redaction filter is there from the first start, and masks once it is switched on', async () => {
  const path = '/api/v1/functions/id/redaction';
  expect(await penstock.admin.get(path)).toMatchObject({ type: 'filter', is_active: false });
  await penstock.admin.post(`${path}/toggle`);
  await penstock.admin.post(`${path}/toggle/global`);
  const tool = await penstock.installTool(
    'class Tools:\n  def look_up(self): return "CPF 529.982.247-25"',
  );

  penstock.model.script(callTools({ name: 'look_up' }), say('Pay with 4111 11', '11 1111 1111'));
  const options = { tool_ids: [tool.id], stream: true };
  const { text } = await penstock.admin.chat('I am ana@example.com', options);

  expect(text).toBe('Pay with [card]');
  expect(penstock.model.requests.at(-1)!.body).toMatchObject({
    messages: [{ content: 'I am [e-mail]' }, {}, { content: 'CPF [CPF]' }],
  });
});
