import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type Client, type Plugin, usePenstock } from '@penstock/testing';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';

const penstock = usePenstock();

const SHOP = `
import asyncio

class Tools:
    async def price(self, item: str, __user__: dict, __event_emitter__):
        """Looks up a price."""
        await __event_emitter__({"type": "status", "data": {"description": "Looking"}})
        return f"{item} costs 3, {__user__['name']}"

    def picture(self):
        return "data:image/png;base64,AAAA"

    def fail(self):
        raise ValueError("Out of stock")

    async def erase(self, __event_call__):
        return str(await __event_call__({"type": "confirmation", "data": {"title": "Sure?"}}))

    async def wait(self):
        tell("waiting")
        await asyncio.sleep(50)`;

let ana: Client;
let shop: Plugin;
beforeAll(async () => {
  ana = await penstock.addUser({ name: 'Ana' });
  shop = await penstock.installTool(SHOP, { id: 'shop', access: 'public', witnessed: true });
  await penstock.installTool('class Tools:\n    def read(self): return "hidden"', { id: 'vault' });
});

async function connect(user: Client, mode: 'legacy' | 'auto', query = ''): Promise<McpClient> {
  const client = new McpClient({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${user.token}` } };
  const url = new URL(`${user.url}/mcp${query}`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

const namesOf = async (client: McpClient) =>
  (await client.listTools()).tools.map(({ name }) => name);

describe.each(['legacy', 'auto'] as const)('to a client that negotiates as %s', (mode) => {
  test("a user's tools are listed, and a call runs as that user, with progress and a record", async () => {
    const client = await connect(ana, mode);
    const progress: unknown[] = [];

    const { tools } = await client.listTools();
    const result = await client.callTool(
      { name: 'shop_price', arguments: { item: 'tea' } },
      { onprogress: ({ message }) => progress.push(message) },
    );

    expect(client.getProtocolEra()).toBe(mode === 'auto' ? 'modern' : 'legacy');
    expect(tools.find(({ name }) => name === 'shop_price')).toMatchObject({
      description: 'Looks up a price.',
      inputSchema: { type: 'object', required: ['item'] },
    });
    expect(result).toMatchObject({ content: [{ text: 'tea costs 3, Ana' }], isError: false });
    expect(progress).toEqual(['Looking']);
    expect((await penstock.audit({ action: 'tool.run' })).at(-1)).toMatchObject({
      actor: { id: ana.id },
      plugin_id: 'shop',
      hook: 'price',
      outcome: 'success',
    });
  });

  test('an image is an image, an exception is an error, and a confirmation is a no', async () => {
    const client = await connect(ana, mode);
    const call = (method: string) => client.callTool({ name: `shop_${method}` });

    expect((await call('picture')).content[1]).toEqual({
      type: 'image',
      mimeType: 'image/png',
      data: 'AAAA',
    });
    expect(await call('fail')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('Out of stock') }],
    });
    expect((await call('erase')).content).toEqual([{ type: 'text', text: 'False' }]);
  });

  test('a client that leaves cancels its call', async () => {
    const client = await connect(ana, mode);
    const call = client.callTool({ name: 'shop_wait' }).catch(() => {});
    await expect.poll(() => penstock.witness.heard).toEqual(['waiting']);

    await client.close();
    await call;

    await expect.poll(() => penstock.lastTurn()).toEqual(['tool.run:wait cancelled']);
  });
});

test('a notification cancels the call of the client that sends it, and no other', async () => {
  const [leaver, stayer] = [await connect(ana, 'legacy'), await connect(ana, 'legacy')];
  const stop = new AbortController();
  // Both requests have the same number.
  stayer.callTool({ name: 'shop_wait' }).catch(() => {});
  await expect.poll(() => penstock.witness.heard).toEqual(['waiting']);
  leaver.callTool({ name: 'shop_wait' }, { signal: stop.signal }).catch(() => {});
  await expect.poll(() => penstock.witness.heard).toEqual(['waiting', 'waiting']);

  stop.abort();

  const outcomes = async () =>
    (await penstock.audit({ action: 'tool.run' })).slice(-2).map(({ outcome }) => outcome);
  await expect.poll(outcomes).toEqual(['started', 'cancelled']);
});

test("another's tool is neither listed nor run, and `tool_ids` narrows the list", async () => {
  const client = await connect(ana, 'legacy');

  expect(await namesOf(client)).not.toContain('vault_read');
  await expect(client.callTool({ name: 'vault_read' })).rejects.toThrow('no tool named');
  expect((await penstock.audit({ action: 'tool.run' })).at(-1)).toMatchObject({
    hook: 'vault_read',
    outcome: 'denied',
  });
  const narrow = await connect(penstock.admin, 'legacy', '?tool_ids=vault');
  expect(await namesOf(narrow)).toEqual(['vault_read']);
});

test('a web page and a batch are refused', async () => {
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const fromPage = await ana.request('POST', '/mcp', ping, { origin: 'http://page.test' });

  expect(fromPage.status).toBe(403);
  expect((await ana.request('POST', '/mcp', [ping])).body.detail).toContain('one JSON-RPC message');
});

test('a tool that is removed leaves the list at once', async () => {
  const client = await connect(ana, 'legacy');
  expect(await namesOf(client)).toContain('shop_price');

  await shop.remove();

  expect(await namesOf(client)).not.toContain('shop_price');
});
