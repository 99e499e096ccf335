import { createHash } from 'node:crypto';

import { usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ settings: { PENSTOCK_MAX_SOURCE_MB: '0.1' } });

const TOOL = `
class Tools:
    def add(self, a: int, b: int) -> int:
        """Adds two numbers."""
        return a + b
`;
const pipeSaying = (text: string) => `
class Pipe:
    def pipe(self, body):
        return "${text}"
`;
const filterWithOutlet = (statement: string) => `
class Filter:
    def outlet(self, body):
        ${statement}
        return body
`;
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const create = (collection: string, id: string, content: string) =>
  penstock.admin.request('POST', `/api/v1/${collection}/create`, { id, name: id, content });

describe('saving', () => {
  test('a file is described and stored as it was saved, whatever its line endings', async () => {
    const header = '\uFEFF# coding: utf-8\n\n"""\ntitle: Sums\ndescription: Adds\n  up.\n"""';
    const content = (header + TOOL).replaceAll('\n', '\r\n');
    const tool = await penstock.installTool(content, { id: 'Sums' });

    expect(await penstock.admin.get(tool.path)).toMatchObject({
      id: 'sums',
      content,
      hash: sha256(content),
      user_id: penstock.admin.id,
      meta: { manifest: { title: 'Sums', description: 'Adds\nup.' } },
      specs: [{ name: 'add', parameters: { required: ['a', 'b'] } }],
      access_grants: [],
    });
    const [listed] = await penstock.admin.get('/api/v1/tools/');
    expect(Object.keys(listed)).not.toContain('content');
    expect(await penstock.audit({ plugin_id: 'sums' })).toMatchObject([
      { action: 'plugin.describe', outcome: 'success', plugin_version: sha256(content) },
      { action: 'plugin.create', outcome: 'success', plugin_version: sha256(content) },
    ]);
  });

  test("a bad save shows the author's own line, and the old version serves on", async () => {
    const pipe = await penstock.installPipe(pipeSaying('old'));
    const save = (content: string) =>
      penstock.admin.request('POST', `${pipe.path}/update`, { content });

    const raising = await save(`import json\n\nsettings = json.loads("{")\n${pipeSaying('new')}`);
    const unparsable = await save('class Pipe:\n    def pipe(self, body)\n        pass');

    expect([raising.status, unparsable.status]).toEqual([400, 400]);
    expect(raising.body.detail).toMatch(/at line 3[^]*Traceback[^]*settings = json.loads/);
    expect(raising.body.detail).not.toContain('penstock_host');
    expect(unparsable.body.detail).toMatch(/at line 2[^]*SyntaxError/);
    expect((await penstock.admin.chat('Hi', { model: pipe.id })).text).toBe('old');
    expect(await penstock.audit({ plugin_id: pipe.id, action: 'plugin.update' })).toEqual([]);
  });

  test.each([
    ['tools', 'has-dash', TOOL, 400, 'letters, digits and underscores'],
    ['functions', 'WELCOME', pipeSaying('mine'), 400, 'Another function has the id'],
    ['tools', 'no_class', pipeSaying('x'), 400, 'Tools'],
    ['tools', 'exits', 'import os\nos._exit(1)', 400, 'failed to load'],
    ['tools', 'too_new', `"""\nrequired_open_webui_version: 0.14.0\n"""${TOOL}`, 400, '0.13.3'],
    ['tools', 'too_long', `${TOOL}#${'.'.repeat(200_000)}`, 413, 'PENSTOCK_MAX_SOURCE_MB'],
  ])('%s: %s is refused with the cause', async (collection, id, content, status, cause) => {
    expect(await create(collection, id, content)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(cause) },
    });
  });

  test('of overlapping creations, one succeeds', async () => {
    const results = await Promise.all([1, 2].map(() => create('tools', 'raced', TOOL)));
    await penstock.admin.delete('/api/v1/tools/id/raced/delete');
    expect(new Set(results.map(({ status }) => status))).toEqual(new Set([200, 400]));
  });

  test('every save is a version that outlives its plugin and cannot be changed', async () => {
    const pipe = await penstock.installPipe(pipeSaying('one'));
    await pipe.update(pipeSaying('two'));
    await pipe.remove();

    expect(
      await penstock.sql('SELECT hash FROM plugin_versions WHERE plugin_id = $1 ORDER BY id', [
        pipe.id,
      ]),
    ).toEqual(['one', 'two'].map((text) => ({ hash: sha256(pipeSaying(text)) })));
    await expect(penstock.sql("UPDATE plugin_versions SET hash = ''")).rejects.toThrow('immutable');
  });

  test('an export can be imported as it is', async () => {
    const tool = await penstock.installTool(TOOL, { access: 'public' });
    const [exported] = await penstock.admin.get('/api/v1/tools/export');
    await tool.remove();

    await penstock.admin.post('/api/v1/tools/create', exported);

    const { content, meta, specs, access_grants } = exported;
    expect(content).toBe(TOOL);
    expect(await penstock.admin.get(tool.path)).toMatchObject({
      content,
      meta,
      specs,
      access_grants,
    });
  });

  test.each([
    ['GET', 'tools/id/none', 404],
    ['GET', 'functions/id/none', 401],
    ['POST', 'tools/id/none/update', 401],
    ['POST', 'functions/id/none/update', 400],
    ['DELETE', 'tools/id/none/delete', 401],
    ['POST', 'functions/id/welcome/valves/update', 401],
  ])("%s %s gives Open WebUI's status", async (method, path, status) => {
    const body = method === 'POST' ? {} : undefined;
    expect((await penstock.admin.request(method, `/api/v1/${path}`, body)).status).toBe(status);
  });
});

describe('a filter', () => {
  test('starts switched off, and each switch is audited', async () => {
    const filter = await penstock.installFilter(filterWithOutlet('pass'), {
      active: false,
      global: false,
    });
    const state = { type: 'filter', is_active: false, is_global: false };
    expect(await penstock.admin.get(filter.path)).toMatchObject(state);

    for (const route of ['toggle', 'toggle/global', 'toggle/global']) {
      await penstock.admin.post(`${filter.path}/${route}`);
    }
    expect(await penstock.admin.post(`${filter.path}/toggle`)).toMatchObject(state);

    const actor = { id: penstock.admin.id };
    expect((await penstock.audit({ plugin_id: filter.id })).slice(-2)).toMatchObject([
      { action: 'plugin.toggle_global', actor, detail: { is_global: false } },
      { action: 'plugin.toggle', actor, detail: { is_active: false } },
    ]);
  });

  test('reports whether it holds the stream', async () => {
    const filter = await penstock.installFilter(
      'class Filter:\n  def outlet(self, body): return body',
    );
    const holds = async () => (await penstock.admin.get(filter.path)).holds_stream;
    expect(await holds()).toBe(false);

    const saved = await filter.update(filterWithOutlet('body["messages"][-1]["content"] = ""'));
    expect(saved.holds_stream).toBe(true);

    await filter.setPolicy({ outlet: 'after' });
    expect(await holds()).toBe(false);
  });
});

describe('policy', () => {
  test('frontmatter may ask, but only a POST grants, and only what it names', async () => {
    const tool = await penstock.installTool(`"""\negress: public\nmemory_mb: 9000\n"""${TOOL}`);
    const defaults = await penstock.admin.get(`${tool.path}/policy`);
    expect(defaults).toEqual({
      timeout_seconds: 60,
      memory_mb: 512,
      concurrency: 256,
      egress: [],
      env: {},
      grants: [],
      pool: 'default',
      state: 'per_user',
      activation: 'always',
      outlet: 'hold',
      on_error: 'block',
    });
    const { requested_policy } = await penstock.admin.get(tool.path);
    expect(requested_policy).toEqual({ egress: 'public', memory_mb: '9000' });

    const egress = ['crm.example.com:443', '*.example.com:80', '10.0.0.0/8', 'public'];
    await Promise.all([tool.setPolicy({ egress }), tool.setPolicy({ timeout_seconds: 5 })]);
    await tool.update(TOOL);

    const policy = await penstock.admin.get(`${tool.path}/policy`);
    expect(policy).toEqual({ ...defaults, egress, timeout_seconds: 5 });
    const reset = await penstock.admin.post(`${tool.path}/policy`, { timeout_seconds: null });
    expect(reset).toEqual({ ...defaults, egress });
  });

  test.each([{ timeout: 5 }, { memory_mb: -1 }, { egress: ['https://example.com'] }])(
    '%j is refused by name',
    async (form) => {
      const path = '/api/v1/functions/id/welcome/policy';
      expect(await penstock.admin.request('POST', path, form)).toMatchObject({
        status: 422,
        body: { detail: expect.stringContaining(Object.keys(form)[0]!) },
      });
    },
  );
});

describe('access', () => {
  test('a reader may see a tool, a writer may manage it, and neither may save code', async () => {
    const [stranger, reader, writer] = await Promise.all([1, 2, 3].map(() => penstock.addUser()));
    const readers = await penstock.addGroup(reader!);
    const tool = await penstock.installTool(TOOL);
    const access_grants = [
      { principal_type: 'group', principal_id: readers.id, permission: 'read' },
      { principal_type: 'user', principal_id: writer!.id, permission: 'write' },
    ];
    await penstock.admin.post(`${tool.path}/access/update`, { access_grants });
    const allowed = (method: string, route: string, body?: object) =>
      Promise.all(
        [stranger, reader, writer].map(
          async (user) => (await user!.request(method, tool.path + route, body)).status === 200,
        ),
      );

    expect(await allowed('GET', '')).toEqual([false, true, true]);
    expect(await allowed('GET', '/valves/user')).toEqual([false, true, true]);
    expect(await allowed('GET', '/valves')).toEqual([false, false, true]);
    expect(await allowed('POST', '/access/update', { access_grants })).toEqual([
      false,
      false,
      true,
    ]);
    expect(await allowed('POST', '/update', { content: TOOL })).toEqual([false, false, false]);
    expect(await allowed('GET', '/policy')).toEqual([false, false, false]);
    expect(await stranger!.get('/api/v1/tools/')).toEqual([]);
    expect(await reader!.get(tool.path)).not.toHaveProperty('content');
    expect(await writer!.get(tool.path)).toHaveProperty('content', TOOL);
    expect(await penstock.audit({ plugin_id: tool.id, action: 'plugin.access' })).toHaveLength(6);
  });

  test('an update that says nothing of access keeps it', async () => {
    const user = await penstock.addUser();
    const tool = await penstock.installTool(TOOL, { access: 'public' });

    await penstock.admin.post(`${tool.path}/update`, { name: 'Renamed' });
    expect(await user.get('/api/v1/tools/list')).toMatchObject([{ name: 'Renamed' }]);

    await penstock.admin.post(`${tool.path}/access/update`, { access_control: {} });
    expect(await user.get('/api/v1/tools/list')).toEqual([]);
  });

  test('a user sees active functions, but cannot read or switch them', async () => {
    const user = await penstock.addUser();
    await penstock.installPipe(pipeSaying('off'), { active: false });

    expect(await user.get('/api/v1/functions/')).toContainEqual(
      expect.objectContaining({ id: 'welcome' }),
    );
    await expect(user.get('/api/v1/functions/id/welcome')).rejects.toThrow('401');
    await expect(user.post('/api/v1/functions/id/welcome/toggle')).rejects.toThrow('401');
  });
});
