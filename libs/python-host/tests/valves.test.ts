import { HostProcess, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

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

test('an aliased valve is described and read under both its names', async () => {
  expect(host.description).toMatchObject({
    valves: { properties: { BASE_URL: { 'x-field-name': 'base_url' } } },
    userValves: { properties: { system: {} } },
  });
  const turn = host.turn({
    valves: { token: 'one', BASE_URL: 'http://set' },
    userValves: { units: 'imperial' },
  });
  expect(await turn.toolJson('read')).toMatchObject({ base_url: 'http://set', units: 'imperial' });
});

test.each(['BASE_URL', 'base_url'])('a check returns what was supplied as %s', async (key) => {
  const values = { token: 'secret', [key]: 'http://set', retries: '2', tags: null, unknown: 1 };
  expect(await check(values)).toEqual({ token: 'secret', BASE_URL: 'http://set', retries: 2 });
});

test('a valve with several aliases is stored under the first', async () => {
  const params = { scope: 'userValves', values: { scale: 'imperial' } } as const;
  expect(await host.turn().session.call('checkValves', params)).toEqual({ system: 'imperial' });
});
