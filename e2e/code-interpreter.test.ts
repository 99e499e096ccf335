import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { prepareEnvironment } from '@penstock/python-host';
import { readSettings } from '@penstock/settings';
import { callTools, type Client, say, usePenstock } from '@penstock/testing';
import { beforeAll, expect, onTestFinished, test } from 'vitest';

import { use } from './built-in-tools.fixture.ts';

const penstock = usePenstock({ settings: { PENSTOCK_MAX_OUTPUT_MB: '1' } });

const METRICS = `
class Tools:
    async def query_metric(self, metric: str, hours: int = 24) -> dict:
        """Gives a metric's time series."""
        return {"metric": metric, "points": [{"time": 1_700_000_000 + 3600 * hour, "value": hour * hour} for hour in range(hours)]}`;

let ana: Client;
let fields: object;

beforeAll(async () => {
  const { PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
  await prepareEnvironment(readSettings({ PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON }), 'interpreter');
  ana = await penstock.addUser();
  fields = { model: await penstock.addPreset(), features: { code_interpreter: true } };
});

const execute = async (code: string, more = {}) =>
  (await use(penstock, ana, 'execute_code', { code }, { ...fields, ...more })).result;
const setPolicy = (policy: object) =>
  penstock.admin.post('/api/v1/builtins/code_interpreter/update', policy);

test('a tool returns a time series, and the interpreter plots it', async () => {
  const tool = await penstock.installTool(METRICS, { access: 'public' });
  const plot = (series: string) => `
import matplotlib.pyplot as plt, pandas as pd
frame = pd.DataFrame(${series}["points"])
frame.assign(time=pd.to_datetime(frame.time, unit="s")).plot(x="time", y="value")
plt.show()
int(frame.value.max())`;
  penstock.model.script(
    callTools({ name: 'query_metric', arguments: { metric: 'requests' } }),
    ({ body }) =>
      callTools({ name: 'execute_code', arguments: { code: plot(body.messages.at(-1).content) } }),
    ({ body }) => say(body.messages.at(-1).content),
  );
  const chat = await ana.newChat();

  const { id, text } = await ana.chat('Plot the requests', {
    ...fields,
    tool_ids: [tool.id],
    chat_id: chat,
  });

  const result = JSON.parse(text);
  expect(result).toMatchObject({
    status: 'success',
    result: '529',
    stderr: '',
    files: [{ name: 'figure-1.png' }],
  });
  const { url } = result.files[0];
  const image = await fetch(ana.url + url, { headers: { authorization: `Bearer ${ana.token}` } });
  expect(Buffer.from(await image.arrayBuffer()).toString('latin1', 1, 4)).toBe('PNG');
  expect((await ana.answerIn(chat)).files).toMatchObject([{ type: 'image', url }]);
  expect((await (await penstock.addUser()).request('GET', url)).status).toBe(404);
  expect(await penstock.audit({ turn_id: id, action: 'tool.run' })).toMatchObject([
    { plugin_id: tool.id, outcome: 'success' },
    { plugin_id: 'builtin:code_interpreter', hook: 'execute_code', outcome: 'success' },
  ]);
});

test("a program reads the chat's files and what the turn has made, but no file that an inlet edited", async () => {
  await penstock.installFilter(`
class Filter:
    def inlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("123-45", "[masked]")
        return body`);
  const uploads = await Promise.all([
    ana.upload('vendas ç.csv', 'a,2'),
    ana.upload('people.csv', 'Bo,123-45'),
  ]);
  const call = (code: string) => callTools({ name: 'execute_code', arguments: { code } });
  penstock.model.script(
    call('kept = 1\nopen("sum.txt", "w").write(open("vendas ç.csv").read() * 2)'),
    call('import os\nprint(sorted(os.listdir()), open("sum.txt").read())\nkept'),
  );

  const { text } = await ana.chat('Add', {
    ...fields,
    files: uploads.map(({ body }) => ({ id: body.id })),
  });

  expect(JSON.parse(text)).toMatchObject({
    status: 'error',
    stdout: "['sum.txt', 'vendas ç.csv'] a,2a,2\n",
    stderr: expect.stringMatching(/^Traceback.*\n +File "<program>", line 3.*\n +kept\nNameError/),
    files: [],
  });
  expect((await execute('import os\nos.listdir()')).result).toBe('[]');
});

test('a program cannot hand the user a file while an outlet holds the answer', async () => {
  await penstock.installFilter(`
class Filter:
    def outlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("secret", "***")
        return body`);
  const before = await ana.get('/api/v1/files/');

  expect((await execute('open("out.txt", "w").write("secret")')).files).toContain('Discarded');
  expect(await ana.get('/api/v1/files/')).toEqual(before);
});

test("a program reaches neither the network nor the server's files", async () => {
  let connections = 0;
  const server = createServer().on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const outside = path.join(await mkdtemp(path.join(tmpdir(), 'outside-')), 'file.txt');
  await writeFile(outside, 'private');
  onTestFinished(() => rm(path.dirname(outside), { recursive: true }));

  const result = await execute(`
import os, socket
def refused(attempt):
    try:
        attempt()
    except OSError:
        return True
print(refused(lambda: socket.create_connection(("127.0.0.1", ${(server.address() as AddressInfo).port}), 5)))
print(refused(lambda: open("${outside}")))
refused(lambda: os.symlink("${outside}", "link.txt"))
[name for name in os.environ if "PENSTOCK" in name or "OPENAI" in name]`);

  expect(result).toMatchObject({ stdout: 'True\nTrue\n', result: '[]', files: [] });
  expect(connections).toBe(0);
});

test('a program that passes a limit is ended, and the model is told which', async () => {
  await setPolicy({ memory_mb: 128 });
  penstock.defer(() => setPolicy({ memory_mb: 1024, timeout_seconds: 60 }));

  expect((await execute('print("x" * 10**6)')).stdout).toMatch(
    /^x{10000}\n\[980001 characters omitted\]/,
  );
  expect((await execute('open("big", "wb").write(bytes(2**21))')).error.message).toContain(
    'PENSTOCK_MAX_OUTPUT_MB',
  );
  expect(JSON.stringify(await execute('import time\nheld = b"x" * 2**28\ntime.sleep(30)'))).toMatch(
    /memory_mb|MemoryError/,
  );
  await setPolicy({ timeout_seconds: 0.3 });
  expect((await execute('while True: pass')).error).toMatchObject({ type: 'timeout' });
});

test('stopping the turn cancels its program', async () => {
  penstock.model.script(
    callTools({ name: 'execute_code', arguments: { code: 'import time\ntime.sleep(50)' } }),
  );
  const turn = ana.begin('Wait', { ...fields, include_events: true });
  await expect.poll(() => turn.events).toMatchObject([{ type: 'tool:call' }]);

  await ana.post(`/api/v1/turns/${turn.id}/stop`);
  await turn.ended;

  expect(await penstock.audit({ turn_id: turn.id, action: 'tool.run' })).toMatchObject([
    { outcome: 'cancelled' },
  ]);
});
