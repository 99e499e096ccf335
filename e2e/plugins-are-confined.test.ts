import path from 'node:path';

import { callTools, type Plugin, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const SANDBOX_IS_OFF = process.platform !== 'linux';
const penstock = usePenstock({ settings: { PENSTOCK_PLUGIN_IDLE_SECONDS: '3' } });

const PROBES = `
import os, subprocess, time, urllib.request
from pydantic import BaseModel

class Tools:
    class Valves(BaseModel):
        api_key: str = ""
        url: str = "https://default.example.com"

    def __init__(self):
        self.valves = self.Valves()

    def pid(self): return str(os.getpid())
    def folder(self): return os.environ["DATA_DIR"]
    def read(self, file: str): return open(file).read()
    def write(self, file: str): return str(open(file, "w").write("kept"))
    def fetch(self, url: str): return str(urllib.request.urlopen(url).status)
    def crash(self): os._exit(3)
    def shout(self): print("the key is", self.valves.api_key); raise ValueError("no luck")

    def hoard(self):
        return len([bytearray(b"x") * 2**24 for _ in range(1000)])

    async def block(self):
        tell("blocking")
        return str(os.getpid())
`;

/** Has the model call one tool, and gives what it read. */
async function use(tool: Plugin, name: string, given = {}) {
  penstock.model.script(callTools({ name, arguments: given }));
  return (await penstock.admin.chat('Go', { tool_ids: [tool.id] })).text;
}

describe.skipIf(SANDBOX_IS_OFF)('a plugin', () => {
  test("keeps its own files, and reads neither the platform's nor another's", async () => {
    const [own, other] = [await penstock.installTool(PROBES), await penstock.installTool(PROBES)];
    const file = path.join(await use(own, 'folder'), 'notes');
    await use(own, 'write', { file });
    await use(own, 'crash');
    expect(await use(own, 'read', { file })).toBe('kept');

    const key = path.join(penstock.dataDir, 'secret.key');
    for (const denied of [file, key, '/proc/1/environ']) {
      expect(await use(other, 'read', { file: denied })).toContain('PermissionError');
    }
    await own.remove();
    const namesake = await penstock.installTool(PROBES, { id: own.id });
    expect(await use(namesake, 'read', { file })).toContain('PermissionError');
  });

  test('is confined already while it is loaded for saving', async () => {
    const key = path.join(penstock.dataDir, 'secret.key');
    const saving = penstock.installTool(`open("${key}")\nclass Tools: pass`);
    await expect(saving).rejects.toThrow('PermissionError');
  });

  test('reaches a host once that is granted, and the administrator is shown which', async () => {
    const { host } = penstock.witness;
    const url = `http://${host}/hello`;
    const tool = await penstock.installTool(PROBES);
    const advice = () => penstock.admin.get(`${tool.path}/egress`);
    expect((await advice()).proposed).toEqual(['default.example.com:443']);
    await tool.setValves({ url });

    expect(await use(tool, 'fetch', { url })).toContain('Permission denied');
    expect(penstock.witness.heard).toEqual([]);
    await expect.poll(advice).toMatchObject({ proposed: [host], denied: [{ grant: host }] });

    await tool.setPolicy({ egress: [host] });
    expect(await use(tool, 'fetch', { url })).toBe('200');
    expect(await advice()).toEqual({ granted: [host], proposed: [], denied: [] });
    const by = { actor: { id: penstock.admin.id }, turn_id: expect.any(String) };
    await expect
      .poll(() => penstock.audit({ plugin_id: tool.id, action: 'sandbox.connect' }))
      .toMatchObject([
        { ...by, outcome: 'denied', detail: { grant: host } },
        { ...by, outcome: 'success', detail: { host: '127.0.0.1' } },
      ]);
  });

  test('that fills its memory fails with the reason, and the next call works', async () => {
    const tool = await penstock.installTool(PROBES, { policy: { memory_mb: 100 } });
    expect(await use(tool, 'hoard')).toContain('more than 100 MB of memory (memory_mb)');
    expect(await use(tool, 'pid')).toMatch(/^\d+$/);
    await expect
      .poll(() => penstock.audit({ plugin_id: tool.id, action: 'sandbox.kill' }))
      .toMatchObject([{ outcome: 'denied', detail: { limit: 'memory' } }]);
  });
});

test('a plugin that keeps crashing backs off, until it is changed', async () => {
  const tool = await penstock.installTool(PROBES);
  await expect.poll(() => use(tool, 'crash')).toMatch(/keeps failing.*status 3/);
  await tool.update(`${PROBES}\n# mended`);
  expect(await use(tool, 'pid')).toMatch(/^\d+$/);
});

test('a plugin that blocks its process gets another for its other users', async () => {
  const tool = await penstock.installTool(PROBES, { witnessed: true });
  const held = penstock.witness.hold('blocking');
  const blocked = use(tool, 'block');
  await expect.poll(() => penstock.witness.heard).toEqual(['blocking']);
  await new Promise((resolve) => setTimeout(resolve, 100));

  const other = await use(tool, 'pid');
  held.open();
  expect(other).toMatch(/^\d+$/);
  expect(await blocked).not.toBe(other);
});

test('an idle plugin is stopped, and starts again on demand', async () => {
  const tool = await penstock.installTool(PROBES);
  const pid = Number(await use(tool, 'pid'));
  const isRunning = () => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };
  await expect.poll(isRunning).toBe(false);
  expect(Number(await use(tool, 'pid'))).toBeGreaterThan(0);
});

test("a plugin's prints and tracebacks are kept for its author, without secrets", async () => {
  const valves = { api_key: 'a-very-secret-key' };
  const tool = await penstock.installTool(PROBES, { valves, access: 'public' });
  await use(tool, 'shout');
  const lines = async () => (await penstock.admin.get(`${tool.path}/logs`)).items;
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ text: 'the key is [redacted]', user_id: penstock.admin.id }),
        expect.objectContaining({ text: expect.stringMatching(/line 19.*ValueError: no luck/s) }),
      ]),
    );
  const user = await penstock.addUser();
  expect((await user.request('GET', `${tool.path}/logs`)).status).toBe(401);
});
