import { usePenstock } from '@penstock/testing';
import { expect, test } from 'vitest';

const penstock = usePenstock();

const SELECTS = `
from pydantic import BaseModel, Field

def select(method):
    return Field("", json_schema_extra={"input": {"type": "select", "options": method}})

class Filter:
    class Valves(BaseModel):
        api_key: str
        max_tokens: int = 1
        region: str = select("regions")

        @staticmethod
        def regions():
            raise RuntimeError("The directory is down.")

    class UserValves(BaseModel):
        desk: str = select("desks")
        floor: str = select("missing")

        @classmethod
        def desks(cls, __user__):
            return ["Any", {"value": "own", "label": f"{__user__['name']}'s"}]
`;

test("a valve form's schema marks secrets, and has the options that a method lists", async () => {
  const [user, filter] = await Promise.all([
    penstock.addUser({ name: 'Ana' }),
    penstock.installFilter(SELECTS, { global: false }),
  ]);
  const { desk, floor } = (await user.get(`${filter.path}/valves/user/spec`)).properties;
  expect(desk.input.options).toEqual(['Any', { value: 'own', label: "Ana's" }]);
  expect(floor.input.options).toBe('missing');

  const { properties } = await penstock.admin.get(`${filter.path}/valves/spec`);
  expect(properties.region.input.options).toBe('regions');
  expect([properties.api_key.writeOnly, properties.max_tokens.writeOnly]).toEqual([
    true,
    undefined,
  ]);

  await penstock.admin.post(`${filter.path}/kill`, {});
  const killed = await penstock.admin.get(`${filter.path}/valves/user/spec`);
  expect(killed.properties.desk.input.options).toBe('desks');
  const runs = await penstock.audit({ action: 'plugin.list_options' });
  expect(runs.map(({ outcome }) => outcome).filter((one) => one !== 'started')).toEqual([
    'success',
    'failure',
  ]);
});

test('an author has a draft checked, and sees the builds of their own plugins only', async () => {
  const author = await penstock.addUser({ role: 'author' });
  const content = 'class Tools:\n    def run(self, text: str):\n        return eval(text)\n';
  const { findings } = await author.post('/api/v1/tools/check', { content });
  expect(findings).toMatchObject([{ line: 3, category: 'eval' }]);
  const huge = await author.request('POST', '/api/v1/tools/check', { content: '#'.repeat(3e6) });
  expect(huge.body.detail).toContain('PENSTOCK_MAX_SOURCE_MB');

  await author.post('/api/v1/tools/create', { id: 'drafted', name: 'Drafted', content });
  const builds = '/api/v1/tools/id/drafted/builds';
  expect(await author.get(builds)).toEqual([]);
  const other = await penstock.addUser({ role: 'author' });
  expect((await other.request('GET', builds)).status).toBe(401);
});

test("a user finds people to share with, but neither their addresses nor others' groups", async () => {
  const [user, rui] = await Promise.all([
    penstock.addUser(),
    penstock.addUser({ name: 'Turbine Rui', email: 'rui@plant.example' }),
    penstock.addUser({ name: 'Turbine Newcomer', role: 'pending' }),
  ]);
  const group = await penstock.admin.post('/api/v1/groups/create', {
    name: 'Turbine crew',
    description: '',
  });
  const find = async (query: string, by = user) =>
    (await by.get(`/api/v1/principals?${query}`)).items;
  const found = { type: 'user', id: rui.id, name: 'Turbine Rui', email: null };

  expect(await find('query=TURBINE')).toEqual([found]);
  expect(await find('query=Rui@plant.example')).toEqual([found]);
  expect(await find(`ids=${rui.id},${group.id}`)).toEqual([found]);
  expect([await find('query=plant.example'), await find('query=%25')]).toEqual([[], []]);
  expect(await find('query=turbine', penstock.admin)).toMatchObject([
    { type: 'group', id: group.id },
    { email: 'rui@plant.example' },
  ]);
});
