import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { type Client, MODEL, MODEL_KEY, ScriptedModel, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

import { connector } from './connections.fixture.ts';

const penstock = usePenstock();

const PLACEHOLDER = '********';
const MANIFOLD = `
from pydantic import BaseModel

class Pipe:
    class Valves(BaseModel):
        sizes: str = "small,large"

    def __init__(self):
        self.valves = self.Valves()
        self.name = "Family/"

    def pipes(self):
        assert self.valves.sizes
        return [{"id": size, "name": size} for size in self.valves.sizes.split(",")]

    def pipe(self, body):
        return body["model"]
`;

const idsFor = async (client: Client) =>
  (await client.openai.models.list()).data.map(({ id }) => id);

const connect = connector(penstock);

async function anotherProvider(...models: string[]) {
  const provider = Object.assign(await ScriptedModel.start(), { models });
  penstock.defer(() => provider.close());
  return provider;
}

describe('connections', () => {
  test('a key reads as a placeholder, and never goes to a URL it was not given for', async () => {
    const config = await penstock.admin.get('/openai/config');
    expect(config).toEqual({
      ENABLE_OPENAI_API: true,
      OPENAI_API_BASE_URLS: [penstock.model.url],
      OPENAI_API_KEYS: [PLACEHOLDER],
      OPENAI_API_CONFIGS: { 0: { connection_id: expect.any(String) } },
    });

    await penstock.admin.post('/openai/config/update', config);
    const moved = { ...config, OPENAI_API_BASE_URLS: [(await anotherProvider()).url] };
    await expect(penstock.admin.post('/openai/config/update', moved)).rejects.toThrow(/400.*key/);

    await penstock.admin.chat('Hi');
    expect(penstock.model.requests[0]!.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
  });

  test('a prefix tells providers apart, and is not sent to them', async () => {
    const provider = await anotherProvider(MODEL, 'org/model:7b');
    await connect(
      { url: provider.url, key: 'second-key', config: { prefix_id: 'lab' } },
      { url: provider.url, config: { model_ids: ['unlisted'] } },
      { url: provider.url, config: { prefix_id: 'off', enable: false } },
    );

    const ids = ['welcome', MODEL, `lab.${MODEL}`, 'lab.org/model:7b', 'unlisted'];
    expect(await idsFor(penstock.admin)).toEqual(ids);
    expect(await penstock.admin.openai.models.retrieve(ids[3]!)).toMatchObject({ id: ids[3] });
    expect(await penstock.admin.get(`/v1/models/${ids[3]}`)).toMatchObject({ owned_by: 'test' });

    await penstock.admin.chat('Hi', { model: `lab.${MODEL}` });
    expect(provider.requests).toMatchObject([
      { body: { model: MODEL }, headers: { authorization: 'Bearer second-key' } },
    ]);
  });

  test('a provider or manifold that fails or stays silent leaves the others working', async () => {
    const silent = createServer(() => {}).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    penstock.defer(() => silent.close().closeAllConnections());
    await connect(
      { url: `http://127.0.0.1:${(silent.address() as AddressInfo).port}` },
      { url: `${penstock.model.url}/nowhere` },
    );
    await penstock.installPipe(MANIFOLD, { valves: { sizes: '' } });

    expect(await idsFor(penstock.admin)).toEqual(['welcome', MODEL]);
    expect((await penstock.admin.chat('Hi')).text).toBe('Hi');
    await expect(penstock.admin.chat('Hi', { model: 'unknown' })).rejects.toThrow(
      /400.*not found.*did not list its models/,
    );
    expect(await penstock.admin.get('/openai/config/status')).toMatchObject([
      { state: 'ready', error: null, models: [MODEL] },
      { state: 'failing', error: expect.stringContaining('in time') },
      { state: 'failing', models: [] },
    ]);
  });

  test('a URL with credentials is refused', async () => {
    const url = penstock.model.url.replace('//', '//user:password@');
    await expect(connect({ url })).rejects.toThrow(/422.*without credentials/);
  });
});

describe('a manifold', () => {
  test('offers several models, and a change of its valves shows at once', async () => {
    const { id, path } = await penstock.installPipe(MANIFOLD, { id: 'family' });
    const { data } = await penstock.admin.get('/api/models');
    expect(data.slice(0, 2)).toMatchObject([
      { id: 'family.small', name: 'Family/small', pipe: { type: 'pipe' } },
      { id: 'family.large', name: 'Family/large' },
    ]);

    await penstock.admin.post(`${path}/valves/update`, { sizes: 'v1.5' });

    expect((await penstock.admin.chat('Hi', { model: 'family.v1.5' })).text).toBe('family.v1.5');
    await expect(penstock.admin.chat('Hi', { model: 'family.small' })).rejects.toThrow('not found');
    expect(
      (await penstock.audit({ plugin_id: id, action: 'plugin.list_models' }))[0],
    ).toMatchObject({
      outcome: 'success',
    });
  });
});

describe('access', () => {
  test('models are for administrators until shared, and look absent to others', async () => {
    const user = await penstock.addUser();
    expect(await idsFor(user)).toEqual([]);
    await expect(user.chat('Hi')).rejects.toMatchObject({ status: 400, code: 'model_not_found' });
    await expect(user.chat('Hi', { model: 'welcome' })).rejects.toMatchObject({ status: 400 });
    await expect(user.openai.models.retrieve(MODEL)).rejects.toMatchObject({ status: 404 });

    await penstock.addPreset({ id: MODEL, base_model_id: null, access: { users: [user] } });
    await penstock.installPipe(MANIFOLD, { id: 'shared', access: 'public' });
    await penstock.addPreset({ id: 'shared.large', base_model_id: null, access: {} });

    expect(await idsFor(user)).toEqual(['shared.small', MODEL]);
    expect((await user.chat('Hi')).text).toBe('Hi');
    await expect(user.chat('Hi', { model: 'shared.large' })).rejects.toThrow('not found');
  });

  test("a preset's users get its prompt applied, but can neither read it nor reach its base", async () => {
    const user = await penstock.addUser();
    const id = await penstock.addPreset({ params: { system: 'Be brief.', temperature: 0.1 } });

    await user.chat('Hi', { model: id });

    expect(penstock.model.requests[0]!.body).toMatchObject({
      model: MODEL,
      temperature: 0.1,
      messages: [{ role: 'system', content: 'Be brief.' }, { content: 'Hi' }],
    });
    for (const path of ['/api/models', '/api/v1/models/list', `/api/v1/models/model?id=${id}`]) {
      const text = JSON.stringify(await user.get(path));
      expect([text.includes(id), text.includes('Be brief.')]).toEqual([true, false]);
    }
    await expect(user.chat('Hi')).rejects.toThrow('not found');
    await expect(user.post('/api/v1/models/model/update', { id })).rejects.toThrow('401');
  });

  test('a writer may edit a preset, but not point it at another model', async () => {
    const writer = await penstock.addUser();
    const id = await penstock.addPreset({ access_control: { write: { user_ids: [writer.id] } } });
    const update = (fields: object) =>
      writer.post('/api/v1/models/model/update', { id, ...fields });

    expect(await update({ name: 'Mine', base_model_id: MODEL })).toMatchObject({ name: 'Mine' });
    await expect(update({ base_model_id: 'welcome' })).rejects.toThrow('401');
  });
});

describe('presets', () => {
  test('keep the filters of their base, and list those that can be switched', async () => {
    const source = `
class Filter:
    toggle = True

    def inlet(self, body):
        body["messages"][-1]["content"] = "filtered"
        return body`;
    const filter = await penstock.installFilter(source, { global: false });
    await penstock.addPreset({ id: MODEL, base_model_id: null, meta: { filterIds: [filter.id] } });
    const id = await penstock.addPreset();

    expect((await penstock.admin.chat('Hi', { model: id })).text).toBe('filtered');
    expect(await penstock.admin.openai.models.retrieve(id)).toMatchObject({
      preset: true,
      filters: [{ id: filter.id }],
    });
  });

  test('can be switched off, exported and imported', async () => {
    const id = await penstock.addPreset({ params: { system: 'Kept.' }, meta: { tags: ['a'] } });
    await penstock.admin.post(`/api/v1/models/model/toggle?id=${id}`);
    expect(await idsFor(penstock.admin)).not.toContain(id);

    const models = await penstock.admin.get('/api/v1/models/export');
    await penstock.admin.post('/api/v1/models/model/delete', { id });
    await penstock.admin.post('/api/v1/models/import', { models });

    expect(await penstock.admin.get(`/api/v1/models/model?id=${id}`)).toMatchObject({
      is_active: false,
      params: { system: 'Kept.' },
      meta: { tags: ['a'] },
      access_control: null,
    });
  });

  test('cannot share an id, or be stacked', async () => {
    const id = await penstock.addPreset();
    await expect(penstock.addPreset({ id })).rejects.toThrow('401');
    await expect(penstock.addPreset({ base_model_id: id })).rejects.toThrow('both presets');
  });
});
