import { expect, test } from 'vitest';

import { failure, HostProcess, python } from './host-process.fixture.ts';

const host = await HostProcess.load(python`
  from pydantic import AliasChoices, BaseModel, Field, SecretStr, field_validator

  class Tools:
      class Valves(BaseModel):
          token: SecretStr
          base_url: str = Field("http://default", alias="BASE_URL")
          retries: int = 1
          tags: list[str] = []

          @field_validator("base_url")
          @classmethod
          def is_http(cls, value):
              assert value.startswith("http"), f"{value} is not HTTP"
              return value

      class UserValves(BaseModel):
          units: str = Field("metric", validation_alias=AliasChoices("system", "scale"))

      def __init__(self):
          self.valves = self.Valves()

      def read(self, __user__):
          valves = self.valves
          valves.tags.append("read")
          return {**dict(valves), "token": valves.token.get_secret_value(),
                  "units": __user__["valves"].units}
`);

const check = (values: Record<string, unknown>) =>
  host.turn().session.call('checkValves', { scope: 'valves', values });

test('a plugin loads before its required valves are set, and says so when called', async () => {
  expect(host.description.valves).toMatchObject({
    required: ['token'],
    properties: { token: { format: 'password' }, BASE_URL: { 'x-field-name': 'base_url' } },
  });
  expect(host.description.userValves).toMatchObject({ properties: { system: {} } });
  expect(await failure(host.turn().tool('read'))).toEqual({
    code: 'invalid_valves',
    message: expect.stringContaining('token: Field required'),
  });
});

test('each turn has the valves that it began with, and a copy of its own', async () => {
  const valves = { token: 'one', BASE_URL: 'http://set', tags: ['stored'] };
  const earlier = host.turn({ valves, userValves: { units: 'imperial' } });
  const later = host.turn({ valves: { token: 'two' } });

  expect(await later.toolJson('read')).toMatchObject({ token: 'two', units: 'metric' });
  expect(await earlier.toolJson('read')).toEqual({
    token: 'one',
    base_url: 'http://set',
    retries: 1,
    tags: ['stored', 'read'],
    units: 'imperial',
  });
  expect(await host.turn({ valves }).toolJson('read')).toMatchObject({ tags: ['stored', 'read'] });
});

test.each(['BASE_URL', 'base_url'])('a check returns what was supplied as %s', async (key) => {
  const values = { token: 'secret', [key]: 'http://set', retries: '2', tags: null, unknown: 1 };
  expect(await check(values)).toEqual({ token: 'secret', BASE_URL: 'http://set', retries: 2 });
});

test('a valve with several aliases is stored under the first', async () => {
  const params = { scope: 'userValves', values: { scale: 'imperial' } } as const;
  expect(await host.turn().session.call('checkValves', params)).toEqual({ system: 'imperial' });
});

test('a failed check names the fields and never their values', async () => {
  const fault = await failure(
    check({ token: 't', BASE_URL: 'ftp://u:hunter2@x', retries: 'many' }),
  );
  expect(fault.code).toBe('invalid_valves');
  expect(fault.message).toMatch(/BASE_URL: .*is not HTTP.*retries: /);
  expect(JSON.stringify(fault)).not.toMatch(/hunter2|many/);
});
