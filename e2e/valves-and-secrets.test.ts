import { callTools, httpError, MODEL_KEY, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ replicas: 2, settings: { PENSTOCK_LOG_LEVEL: 'debug' } });

const PLACEHOLDER = '********';

/** A pipe that answers with the valves it was given, in hex so that nothing in them is scrubbed. */
const pipeWith = (valves: string[], userValves = ['pass']) => `
import json
from pydantic import BaseModel, Field

class Server(BaseModel):
    host: str
    token: str = ""

class Pipe:
    class Valves(BaseModel):
        ${valves.join('\n        ')}

    class UserValves(BaseModel):
        ${userValves.join('\n        ')}

    def __init__(self):
        self.valves = self.Valves()

    def pipe(self, body, __user__):
        return json.dumps(self.valves.model_dump() | __user__["valves"].model_dump()).encode().hex()
`;

async function seenBy(pipe: { id: string }, client = penstock.admin) {
  const { text } = await client.chat('Hi', { model: pipe.id });
  return JSON.parse(Buffer.from(text, 'hex').toString());
}

describe('valves', () => {
  test('a save changes only what it names, and null restores a default', async () => {
    const pipe = await penstock.installPipe(pipeWith(['unit: str = "C"', 'days: int = 1']));
    expect(await penstock.admin.get(`${pipe.path}/valves`)).toEqual({});

    await pipe.setValves({ unit: 'F' });
    expect(await pipe.setValves({ days: '3', unknown: 1 })).toEqual({ unit: 'F', days: 3 });
    await pipe.setValves({ unit: null });
    await expect(pipe.setValves({ days: 'many' })).rejects.toThrow(/400.*days/);

    expect(await seenBy(pipe)).toEqual({ unit: 'C', days: 3 });
  });

  test('a plugin installs before its required valves are set, and says which it lacks', async () => {
    const pipe = await penstock.installPipe(pipeWith(['region: str']));
    await expect(seenBy(pipe)).rejects.toThrow('region');

    await pipe.setValves({ region: 'south' });
    expect(await seenBy(pipe)).toEqual({ region: 'south' });
  });

  test('an aliased valve answers to both names, and is secret by either', async () => {
    const pipe = await penstock.installPipe(
      pipeWith(['size: int = Field(1, alias="SIZE")', 'api_key: str = Field("", alias="X-Login")']),
    );
    await pipe.setValves({ SIZE: 2, 'X-Login': 'aliased-value' });

    expect(await pipe.setValves({ size: 3 })).toEqual({ SIZE: 3, 'X-Login': PLACEHOLDER });
    expect(await seenBy(pipe)).toEqual({ size: 3, api_key: 'aliased-value' });
  });

  test('a form that was read before a change on another replica is refused', async () => {
    const pipe = await penstock.installPipe(pipeWith(['unit: str = "C"']));
    const other = penstock.admin.on(1);
    const tag = async () =>
      (await other.request('GET', `${pipe.path}/valves`)).headers.get('etag')!;
    const save = (ifMatch: string) =>
      other.request('POST', `${pipe.path}/valves/update`, { unit: 'K' }, { 'if-match': ifMatch });
    const outdated = await tag();
    await pipe.setValves({ unit: 'F' });

    expect((await save(outdated)).status).toBe(409);
    expect(await seenBy(pipe, other)).toEqual({ unit: 'F' });
    expect((await save(await tag())).headers.get('etag')).toBe(await tag());
    expect(await seenBy(pipe)).toEqual({ unit: 'K' });
  });

  test.each(['valves', 'valves/user'])('overlapping saves of %s lose nothing', async (route) => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const fields = names.map((name) => `${name}: int = 0`);
    const pipe = await penstock.installPipe(pipeWith(fields, fields));

    await Promise.all(
      names.map((name, index) =>
        penstock.admin.on(index % 2).post(`${pipe.path}/${route}/update`, { [name]: 1 }),
      ),
    );

    expect(Object.keys(await penstock.admin.get(`${pipe.path}/${route}`))).toEqual(names);
  });

  test("a user's valves are their own, and survive unrelated saves", async () => {
    const source = pipeWith(
      ['pass'],
      ['pin: str = Field("", json_schema_extra={"format": "password"})', 'tone: str = "plain"'],
    );
    const pipe = await penstock.installPipe(source, { access: 'public' });
    const [user, other] = [await penstock.addUser(), await penstock.addUser()];

    await user.post(`${pipe.path}/valves/user/update`, { pin: 'my-own-pin' });
    await user.post(`${pipe.path}/valves/user/update`, { tone: 'warm' });
    await user.post('/api/v1/users/user/settings/update', { ui: { models: ['another'] } });
    await pipe.update(`${source}\n`);

    expect(await user.get(`${pipe.path}/valves/user`)).toEqual({ pin: PLACEHOLDER, tone: 'warm' });
    expect(await seenBy(pipe, user)).toEqual({ pin: 'my-own-pin', tone: 'warm' });
    expect(await seenBy(pipe, other)).toEqual({ pin: '', tone: 'plain' });
  });

  test('a plugin that takes the id of a deleted one inherits no valves', async () => {
    const source = pipeWith(['api_key: str = ""'], ['tone: str = ""']);
    const pipe = await penstock.installPipe(source, { valves: { api_key: 'of-the-old' } });
    await penstock.admin.post(`${pipe.path}/valves/user/update`, { tone: 'old' });
    await pipe.remove();

    await penstock.installPipe(source, { id: pipe.id });
    expect(await seenBy(pipe)).toEqual({ api_key: '', tone: '' });
  });
});

describe('secrets', () => {
  const FIELDS = [
    'api_token: str = "hidden-default"',
    'pin: str = Field("", json_schema_extra={"input": {"type": "password"}})',
    'database: str = ""',
    'servers: list[Server] = []',
    'max_tokens: str = ""',
    'keyword: str = ""',
  ];
  const valves = {
    api_token: 'hidden-token',
    pin: 'hidden-pin',
    database: 'postgres://crm:hidden-password@db/crm',
    servers: [{ host: 'one', token: 'hidden-nested' }],
    max_tokens: '100',
    keyword: 'visible',
  };

  test('read as placeholders, which keep the values when posted back', async () => {
    const pipe = await penstock.installPipe(pipeWith(FIELDS), { valves });

    const read = await penstock.admin.get(`${pipe.path}/valves`);
    expect(read).toEqual({
      ...valves,
      api_token: PLACEHOLDER,
      pin: PLACEHOLDER,
      database: PLACEHOLDER,
      servers: [{ host: 'one', token: PLACEHOLDER }],
    });
    await pipe.setValves({ ...read, keyword: PLACEHOLDER });
    expect(await seenBy(pipe)).toEqual({ ...valves, keyword: PLACEHOLDER });

    const spec = await penstock.admin.get(`${pipe.path}/valves/spec`);
    expect(spec.properties.api_token.default).toBe(PLACEHOLDER);
    const [exported] = await penstock.admin.get('/api/v1/functions/export?include_valves=true');
    expect(exported.valves).toEqual({ ...read, keyword: PLACEHOLDER });
  });

  test('are in no table, audit record or log', async () => {
    const pipe = await penstock.installPipe(pipeWith(FIELDS, ['secret: str = ""']), {
      valves,
      policy: { env: { CRM_KEY: 'hidden-variable' } },
    });
    await penstock.admin.post(`${pipe.path}/valves/user/update`, { secret: 'hidden-personal' });
    const { api_key } = await penstock.admin.post('/api/v1/auths/api_key');
    await seenBy(pipe);

    const [{ dump }] = await penstock.sql(`
      SELECT string_agg(query_to_xml(format('TABLE %I', tablename), false, false, '')::text, '') AS dump
      FROM pg_tables WHERE schemaname = 'public'`);

    expect(dump).toContain(pipe.id);
    const { password, token } = penstock.admin;
    for (const secret of ['hidden-', MODEL_KEY, api_key, password, token]) {
      expect(dump + penstock.logs()).not.toContain(secret);
    }
  });

  test("in a plugin's environment read as placeholders too, and each has its own key", async () => {
    const source = `
import os
class Pipe:
    def pipe(self, body):
        return (os.environ.get("CRM_KEY", "") + " " + os.environ["WEBUI_SECRET_KEY"])[::-1]`;
    const [pipe, other] = [await penstock.installPipe(source), await penstock.installPipe(source)];
    const environmentOf = async ({ id }: { id: string }) =>
      (await penstock.admin.chat('Hi', { model: id })).text.split(' ');
    const [ownKey] = await environmentOf(pipe);

    const policy = await pipe.setPolicy({ env: { CRM_KEY: 'hidden', REGION: 'south' } });
    expect(policy.env).toEqual({ CRM_KEY: PLACEHOLDER, REGION: 'south' });
    await pipe.setPolicy(policy);

    expect(await environmentOf(pipe)).toEqual([ownKey, 'neddih']);
    expect(await environmentOf(other)).toEqual([expect.not.stringContaining(ownKey!), '']);
  });

  const LEAKY_VALVES = `
    class Valves(BaseModel):
        api_key: str = "hidden-default"
        database: str = ""

    def __init__(self):
        self.valves = self.Valves()

    def _all(self):
        return f"key {self.valves.api_key}, password {urlsplit(self.valves.database).password}"
`;
  const leaky = (className: string, method: string) =>
    `from urllib.parse import urlsplit\nfrom pydantic import BaseModel\nclass ${className}:${LEAKY_VALVES}${method}`;
  const SCRUBBED = 'key [redacted], password [redacted]';
  const stored = { valves: { database: valves.database } };

  test('are scrubbed from what a tool returns, raises and prints', async () => {
    const methods = `
    def report(self) -> str:
        print("reporting", self._all(), flush=True)
        return self._all()

    def fail(self) -> str:
        raise RuntimeError(self._all())`;
    const tool = await penstock.installTool(leaky('Tools', methods), stored);
    penstock.model.script(callTools({ name: 'report' }, { name: 'fail' }));

    const { id } = await penstock.admin.chat('Go', { tool_ids: [tool.id] });

    const results = penstock.model.requests[1]!.body.messages.slice(-2);
    const scrubbed = { role: 'tool', content: expect.stringContaining(SCRUBBED) };
    expect(results).toMatchObject([scrubbed, scrubbed]);
    expect(JSON.stringify(results)).not.toContain('Traceback');
    await expect.poll(() => penstock.logs()).toContain(`reporting ${SCRUBBED}`);
    const records = JSON.stringify(await penstock.audit({ turn_id: id }));
    expect(records + penstock.logs()).not.toContain('hidden-');
  });

  test.each([
    ['installFilter', 'Filter', 'inlet', false],
    ['installPipe', 'Pipe', 'pipe', true],
  ] as const)(
    'are scrubbed from errors (%s), whose line the author gets and the caller does not',
    async (install, className, hook, stream) => {
      const source = leaky(
        className,
        `\n    def ${hook}(self, body):\n        raise ValueError(self._all())`,
      );
      const plugin = await penstock[install](source, { ...stored, access: 'public' });
      const model = hook === 'pipe' ? plugin.id : await penstock.addPreset();
      const user = await penstock.addUser();

      const error = await user.chat('Hi', { model, stream }).catch((thrown) => thrown);

      expect(error.message).toContain(SCRUBBED);
      expect(JSON.stringify(error.error)).not.toMatch(/hidden-|Traceback|\.py/);
      const failures = (await penstock.audit({ plugin_id: plugin.id })).filter(
        ({ outcome }) => outcome === 'failure',
      );
      expect(JSON.stringify(failures)).toContain(`line ${source.split('\n').length}`);
      expect(JSON.stringify(failures) + penstock.logs()).not.toContain('hidden-');
    },
  );

  test('are scrubbed from a failed save and from a refused valve', async () => {
    const validator = `
from pydantic import BaseModel, field_validator
class Tools:
    class Valves(BaseModel):
        api_key: str = ""

        @field_validator("api_key")
        def has_prefix(cls, value):
            assert value.startswith("hidden-good"), f"{value} is no key"
            return value
`;
    const tool = await penstock.installTool(validator, { policy: { env: { KEY: 'hidden-env' } } });

    await expect(tool.setValves({ api_key: 'hidden-bad' })).rejects.toThrow(/api_key(?!.*hidden)/);
    await expect(tool.update('import os\nint(os.environ["KEY"])')).rejects.toThrow("'[redacted]'");
    expect(JSON.stringify(await penstock.audit({ plugin_id: tool.id }))).not.toContain('hidden-');
  });

  test("a provider's key is scrubbed from its errors", async () => {
    penstock.model.script(httpError(400, { error: { message: `Bad key ${MODEL_KEY}` } }));
    await expect(penstock.admin.chat('Hi')).rejects.toThrow('Bad key [redacted]');
  });
});
