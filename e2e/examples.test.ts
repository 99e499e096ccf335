import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

import { callTools, type Client, cut, gate, MODEL, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock();

const example = (name: string) =>
  readFileSync(new URL(`../examples/${name}.py`, import.meta.url), 'utf8');

/** A third party on loopback, which answers each path with the given JSON. */
async function standIn(routes: Record<string, object>) {
  const requests: { url?: string; authorization?: string; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push({ url: request.url, authorization: request.headers.authorization, body });
      const answer = routes[request.url!.split('?')[0]!];
      response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  penstock.defer(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: `http://${host}`, policy: { egress: [host] }, requests };
}

/** Has the model call one tool, and gives the result that it read. */
async function useTool(client: Client, tool: { id: string }, name: string, given: object) {
  penstock.model.script(callTools({ name, arguments: given }));
  return (await client.chat('Go on', { tool_ids: [tool.id] })).text;
}

test('the welcome pipe answers from the first start, with no model', async () => {
  const { text } = await penstock.admin.chat('Hello', { model: 'welcome', stream: true });
  expect(text).toContain('Penstock is running');
  expect(penstock.model.requests).toEqual([]);
});

describe('tools', () => {
  test('text tools measure, count and compare', async () => {
    const tool = await penstock.installTool(example('text_tools'));
    const use = (name: string, given: object) => useTool(penstock.admin, tool, name, given);
    const text = "It's café time.\nCafé!";

    expect(JSON.parse(await use('measure_text', { text }))).toEqual({
      characters: 21,
      words: 4,
      lines: 2,
    });
    expect(JSON.parse(await use('commonest_words', { text, limit: 1 }))).toEqual({ café: 2 });
    expect(await use('compare_texts', { before: 'a\nb', after: 'a\nc' })).toContain(' a\n-b\n+c');
  });

  test("the weather comes in the user's units", async () => {
    const measures = ['temperature_2m', 'relative_humidity_2m', 'precipitation', 'wind_speed_10m'];
    const each = (value: unknown) => Object.fromEntries(measures.map((name) => [name, value]));
    const { url, policy, requests } = await standIn({
      '/search': { results: [{ name: 'Recife', country: 'Brazil', latitude: -8, longitude: -35 }] },
      '/forecast': { current: each(84), current_units: each('°F') },
    });
    const valves = { geocoding_url: `${url}/search`, forecast_url: `${url}/forecast` };
    const tool = await penstock.installTool(example('weather_tool'), { valves, policy });
    await penstock.admin.post(`${tool.path}/valves/user/update`, { units: 'imperial' });

    const result = await useTool(penstock.admin, tool, 'current_weather', { town: 'Recife' });
    expect(JSON.parse(result)).toMatchObject({ place: 'Recife, Brazil', temperature_2m: '84 °F' });
    expect(requests[1]?.url).toMatch(/latitude=-8&longitude=-35.*temperature_unit=fahrenheit/);
  });

  test("the CRM is called with the user's own token, or else the shared one", async () => {
    const { url, policy, requests } = await standIn({
      '/api/customers': [{ id: 'c1' }],
      '/api/deals': [{ value: 5 }],
    });
    const valves = { base_url: `${url}/api`, api_token: 'shared-token' };
    const options = { valves, policy, access: 'public' } as const;
    const tool = await penstock.installTool(example('crm_tool'), options);
    const user = await penstock.addUser();
    const model = await penstock.addPreset();
    const mine = { personal_token: 'personal-token', max_results: 2 };
    await user.post(`${tool.path}/valves/user/update`, mine);

    penstock.model.script(callTools({ name: 'list_deals', arguments: { customer_id: 'c1' } }));
    const deals = await user.chat('Go on', { model, tool_ids: [tool.id] });
    const customers = await useTool(penstock.admin, tool, 'find_customers', { query: 'A&B' });

    expect(JSON.parse(deals.text)).toEqual({ results: [{ value: 5 }] });
    expect(JSON.parse(customers)).toEqual({ results: [{ id: 'c1' }] });
    expect(requests).toMatchObject([
      { url: '/api/deals?customer=c1&stage=open&limit=2', authorization: 'Bearer personal-token' },
      { url: '/api/customers?q=A%26B&limit=5', authorization: 'Bearer shared-token' },
    ]);
    const stored = [`${tool.path}/valves`, `${tool.path}/valves/user`];
    const read = await Promise.all([penstock.admin.get(stored[0]!), user.get(stored[1]!)]);
    expect(JSON.stringify(read)).not.toContain('-token');
  });

  test('a ticket is closed only when the user confirms', async () => {
    const { url, policy, requests } = await standIn({ '/tickets/HELP-42/close': {} });
    const valves = { base_url: url, api_token: 'desk-token' };
    const tool = await penstock.installTool(example('ticket_tool'), { valves, policy });
    const { admin } = penstock;
    const given = { ticket: 'HELP-42', resolution: 'Restarted' };

    async function answering(value: boolean) {
      penstock.model.script(callTools({ name: 'close_ticket', arguments: given }));
      const extensions = { tool_ids: [tool.id], include_events: true };
      const messages = [{ role: 'user' as const, content: 'Close it' }];
      const body = { model: MODEL, messages, stream: true as const, ...extensions };
      let text = '';
      for await (const chunk of await admin.openai.chat.completions.create(body)) {
        const question = (chunk as any).event?.call_id;
        if (question) await admin.post(`/api/v1/turns/${chunk.id}/calls/${question}`, { value });
        text += chunk.choices[0]?.delta.content ?? '';
      }
      return text;
    }

    expect(await useTool(admin, tool, 'close_ticket', given)).toContain('still open');
    expect(await answering(false)).toContain('still open');
    expect(requests).toEqual([]);
    expect(await answering(true)).toBe('HELP-42 is closed.');
    expect(requests.map(({ body }) => JSON.parse(body))).toEqual([
      { resolution: 'Restarted', closed_by: admin.email },
    ]);
  });
});

describe('filters', () => {
  test.each([false, true])('personal data is masked both ways (stream: %s)', async (stream) => {
    await penstock.installFilter(example('redaction_filter'));
    penstock.model.script(say('Try 123.456.', '789-09 or +55 81 9', '1234-5678.'));
    const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } };
    const asked = 'I am ana@example.com, card 4111 1111 1111 1111, since 2024-01-31.';
    const content = [{ type: 'text', text: asked }, image];

    const { text } = await penstock.admin.chat([{ role: 'user', content }], { stream });

    expect(text).toBe('Try [cpf] or [phone].');
    expect(penstock.model.requests[0]?.body.messages[0].content).toEqual([
      { type: 'text', text: 'I am [email], card [card], since 2024-01-31.' },
      image,
    ]);
  });

  test("personal data in a tool's result never reaches the model", async () => {
    await penstock.installFilter(example('redaction_filter'));
    const source = 'class Tools:\n  def owner(self): return "bo@example.com"';
    await useTool(penstock.admin, await penstock.installTool(source), 'owner', {});
    expect(penstock.model.requests[1]?.body.messages.at(-1).content).toBe('[email]');
  });

  test('a streamed value is masked wherever it is cut', async () => {
    await penstock.installFilter(example('stream_redaction_filter'));
    const answer = `4111 1111 1111 1111, sk-${'x'.repeat(20)} or a.b@example.com`;
    const cuts = Array.from(answer, (_, at) => [answer.slice(0, at), answer.slice(at)]);
    cuts.push(answer.split(''));
    penstock.model.always(({ body }) => say(...JSON.parse(body.messages[0].content)));

    const turns = cuts.map((cut) => penstock.admin.chat(JSON.stringify(cut), { stream: true }));

    const texts = (await Promise.all(turns)).map(({ text }) => text);
    expect(new Set(texts)).toEqual(new Set(['[card], [key] or [email]']));
  });

  test('only a bounded tail is held back, and it is flushed at the end', async () => {
    await penstock.installFilter(example('stream_redaction_filter'));
    const end = gate();
    penstock.model.script(say('x'.repeat(1000), end));
    const messages = [{ role: 'user' as const, content: 'Go on' }];
    const { completions } = penstock.admin.openai.chat;

    const lengths = [];
    for await (const chunk of await completions.create({ model: MODEL, messages, stream: true })) {
      const content = chunk.choices[0]?.delta.content;
      if (content) lengths.push(content.length);
      if (content) end.open();
    }
    expect(lengths).toEqual([680, 320]);
  });
});

describe('pipes', () => {
  const service = (valves: object) => ({
    valves: { base_url: penstock.model.url, api_key: 'service-key', ...valves },
    policy: { egress: [new URL(penstock.model.url).host] },
  });

  test.each([false, true])('the revising pipe hides its draft (stream: %s)', async (stream) => {
    const pipe = await penstock.installPipe(example('revising_pipe'), service({ model: MODEL }));
    penstock.model.script(say('A draft'), say('The ', 'revision'));

    const { text } = await penstock.admin.chat('Why?', { model: pipe.id, stream });

    expect(text).toBe('The revision');
    expect(penstock.model.requests[1]).toMatchObject({
      headers: { authorization: 'Bearer service-key' },
      body: { messages: [{ content: 'Why?' }, { content: 'A draft' }, { role: 'user' }] },
    });
  });

  test('the manifold offers and relays the chosen models', async () => {
    penstock.model.models = [MODEL, 'llama-3.1', 'other'];
    penstock.defer(() => (penstock.model.models = [MODEL]));
    const options = { id: 'relay', ...service({ models: ['llama-*'] }) };
    await penstock.installPipe(example('service_manifold'), options);
    const { admin } = penstock;
    const model = 'relay.llama-3.1';

    const ids = (await admin.openai.models.list()).data.map(({ id }) => id);
    expect(ids.filter((id) => id.startsWith('relay'))).toEqual([model]);
    expect(await admin.chat('Echo', { model })).toMatchObject({ text: 'Echo' });
    expect(penstock.model.requests[0]?.body).toMatchObject({ model: 'llama-3.1', user: admin.id });

    penstock.model.script(say('Half', cut));
    await expect(admin.chat('Again', { model, stream: true })).rejects.toThrow(/closed/);
  });
});
