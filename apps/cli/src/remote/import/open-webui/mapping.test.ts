import type { Grant } from '@penstock/api/imports';
import { startHttpStandIn } from '@penstock/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';

import { chatOf, messageOf } from './chats.ts';
import { pluginsAt } from './exports.ts';
import { within } from './models.ts';
import { membersByGroup, signOnProvider, userOf } from './people.ts';
import { valvesOf } from './plugins.ts';
import { Unmovable } from './rows.ts';
import { connectionsIn, toolServerOf } from './servers.ts';
import { Principals } from './sharing.ts';

const ignore = () => {};
const toolUses = [{ id: 'c1', name: 'add', arguments: '{"a":1}', content: '2', failed: false }];
const steps = { content: 'Two', reasoning: 'Hm', toolUses };

test("an answer's steps are read from its output, or from the markup in its text", () => {
  const output = [
    { type: 'reasoning', content: [{ text: 'Hm' }] },
    { type: 'function_call', call_id: 'c1', name: 'add', arguments: '{"a":1}' },
    { type: 'function_call_output', call_id: 'c1', output: [{ text: '2' }] },
    { type: 'message', content: [{ text: 'Two' }] },
  ];
  const content = `<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hm\n</details>
<details type="tool_calls" id="c1" name="add" arguments="&quot;{\\&quot;a\\&quot;:1}&quot;" result="&quot;2&quot;">
<summary>Tool Executed</summary>\n</details>\nTwo`;

  expect(messageOf({ role: 'assistant', content: '', output })).toMatchObject(steps);
  expect(messageOf({ role: 'assistant', content })).toMatchObject(steps);
  expect(messageOf({ role: 'user', content })).toMatchObject({ content });
});

test('the text that an outlet left is kept, not what the model wrote', () => {
  const output = [{ type: 'message', content: [{ text: 'A secret' }] }, { type: 'unknown' }];
  const answer = { role: 'assistant', content: 'A [gone]' };
  expect(messageOf({ ...answer, output, originalContent: 'A secret' })).toEqual({
    ...answer,
    output: [{ type: 'unknown' }],
    parentId: null,
  });
});

test('an attachment gets the address of its bytes', () => {
  const files = [{ id: 'f', url: 'f' }, { id: 'f', url: '/api/v1/files/f' }, { url: 'data:,' }];
  const upload = { id: 'f', url: '/api/v1/files/f/content' };
  expect(messageOf({ files }).files).toEqual([upload, upload, { url: 'data:,' }]);
});

test('a damaged chat or user is refused by itself, and never ends the import', () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const message = fc.record({
    role: fc.constant('assistant'),
    content: json,
    output: json,
    files: json,
  });
  const chat = fc.oneof(
    json,
    fc.record({ history: fc.record({ messages: fc.record({ m: message }) }) }),
  );
  const row = fc.record({ chat, meta: json, settings: json, oauth: json, created_at: json });
  const isRefusedAtWorst = (given: Record<string, unknown>) => {
    try {
      return Boolean(chatOf(given, 'ana') && userOf(given, given, 'oidc', ignore));
    } catch (error) {
      return error instanceof Unmovable;
    }
  };
  fc.assert(fc.property(row, isRefusedAtWorst), { seed: 1 });
});

test('a preset is left to exactly those who had both it and its base', () => {
  const members = new Map([
    ['g', ['a', 'b']],
    ['h', ['b', 'c']],
  ]);
  const grant = fc.constantFrom('*', 'a', 'b', 'c', 'g', 'h').map((id): Grant => {
    return {
      principal_type: members.has(id) ? 'group' : 'user',
      principal_id: id,
      permission: 'read',
    };
  });
  const has = (user: string, grants: Grant[]) =>
    grants.some(
      ({ principal_id: id }) => ['*', user].includes(id) || members.get(id)?.includes(user),
    );
  fc.assert(
    fc.property(grant, fc.array(grant, { maxLength: 3 }), (given, readers) =>
      ['a', 'b', 'c', 'd'].every(
        (user) =>
          has(user, within(given, readers, members)) === (has(user, [given]) && has(user, readers)),
      ),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('members count for the groups above theirs, even in a circle', () => {
  const groups = [
    { id: 'top', user_ids: '["a"]' },
    { id: 'x', parent_group_id: 'top', user_ids: '["b"]' },
    { id: 'loop', parent_group_id: 'loop' },
  ];
  const members = membersByGroup(groups, [{ group_id: 'loop', user_id: 'c' }]);
  expect(Object.fromEntries(members)).toEqual({ top: ['a', 'b'], x: ['b'], loop: ['c'] });
});

test("a user keeps no keys in their settings, no other provider's link, and no lone first factor", () => {
  const ui = { memory: true, models: ['m'], toolServers: [{ url: 'https://a', key: 'k' }] };
  const row = { role: 'user', oauth: '{"github":{"sub":7}}', settings: { ui, tools: {} } };
  const notes: string[] = [];
  const user = userOf(row, { password: 'hash', mfa: '{"secret":"s"}' }, 'oidc', (note) =>
    notes.push(note),
  );

  expect(user).toMatchObject({ subject: null, passwordHash: null });
  expect(user.settings).toEqual({ ui: { memory: true, models: ['m'] } });
  expect(notes).toHaveLength(3);
  expect(
    signOnProvider('https://a/.well-known/openid-configuration', { issuer: 'https://b' }),
  ).toBeUndefined();
});

test('an account that nobody approved keeps no password', () => {
  const hashOf = (role: string) =>
    userOf({ role }, { password: 'hash' }, 'oidc', ignore).passwordHash;
  expect(['admin', 'user', 'pending', 'odd'].map(hashOf)).toEqual(['hash', 'hash', null, null]);
});

test("Open WebUI's refusal of a key is told as its own", async () => {
  const api = await startHttpStandIn((_, response) => void response.writeHead(401).end());
  onTestFinished(() => api.close());
  vi.stubEnv('OPEN_WEBUI_TOKEN', 'wrong');
  await expect(pluginsAt(api.url)).rejects.toThrow('Open WebUI refused');
});

test("encrypted valves open with Open WebUI's key alone", () => {
  // By Python's Fernet.
  const token =
    '"gAAAAABrO9STrxcDu5b7BvMTKTCIy-oOHU4IcrwqraTi3edHruOX3DfEjFX1mdjO0VDXWoB7O1V9P7tyI6YUML04_rdZ5ElKIyGh0A5bq3Kq5sygEfyaI84="';
  expect(valvesOf(token, 'their key')).toEqual({ api_key: 'hush' });
  expect(() => valvesOf(token, 'another')).toThrow('WEBUI_SECRET_KEY');
  expect(() => valvesOf(token, '')).toThrow('WEBUI_SECRET_KEY');
});

test('connections keep their keys and switches, without the unused default', async () => {
  const settings: Record<string, unknown> = {
    'openai.api_base_urls': ['https://api.openai.com/v1', 'https://u:p@a/v1/', 'https://b?key=k'],
    'openai.api_keys': ['', 'one'],
    'ollama.enable': false,
    'ollama.base_urls': ['http://o'],
    'ollama.api_configs': { 'http://o': { key: 'two', prefix_id: 'o' } },
  };
  const listed = await connectionsIn({ setting: async (name) => settings[name] });
  expect(listed.map(({ id, key, config }) => [id, key, config])).toEqual([
    ['https://a/v1', 'one', {}],
    ['https://b', '', {}],
    ['http://o o', 'two', { provider: 'ollama', prefix_id: 'o', enable: false }],
  ]);
});

test.each([
  [{ access_control: null }, true, 1],
  [{ access_control: null }, false, 0],
  [{ access_control: null, access_grants: [] }, true, 0],
  [{}, true, 0],
])('a tool server with %j, where null is public: %s, has %i grants', (config, isOld, count) => {
  const nobody = new Principals({ user: [], group: [] });
  const { server } = toolServerOf({ server: { config } }, nobody, isOld, ignore);
  expect(server.config?.access_grants).toHaveLength(count);
});
