import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';

import {
  answer,
  callTools,
  McpStandIn,
  MODEL,
  type Penstock,
  say,
  sendJson,
  startHttpStandIn,
} from '@penstock/testing/standalone';

import { pluginSource } from '../harness.ts';
import { askOpenAi } from '../turn.ts';
import { filler } from '../workloads.ts';
import { type Action, type Case, conversation, echoTools, prose, times } from './case.ts';

const MEGABYTE = 1_000_000;
const QUESTION = { role: 'user', content: 'Hello' };

/** A streamed turn, in which the model must get `messages` whole and the client `expected`. */
function turn(
  { admin, model }: Penstock,
  messages: object[],
  expected: string,
  fields = {},
): Action {
  const ask = askOpenAi(`${admin.url}/v1`, { authorization: `Bearer ${admin.token}` }, fields);
  const request = { model: MODEL, stream: true, messages };
  return async () => {
    const text = await ask(request, () => {}, AbortSignal.timeout(300_000));
    assert(text === expected, `Wrong answer: ${text.slice(0, 200)}`);
    const [first] = model.requests.splice(0);
    if (first) assert.equal(first.body.messages.length, messages.length);
  };
}

/** The same turn with no filter, and with each of these alone. */
async function withEach(
  penstock: Penstock,
  filters: Record<string, string>,
  turnWith: (fields: { model: string }, name: string) => Action,
): Promise<Record<string, Action>> {
  const actions = { plain: turnWith({ model: MODEL }, 'plain') } as Record<string, Action>;
  for (const [name, file] of Object.entries(filters)) {
    const { id } = await penstock.installFilter(pluginSource(file), { global: false });
    const model = await penstock.addPreset({ meta: { filterIds: [id] } });
    actions[name] = turnWith({ model }, name);
  }
  return actions;
}

/** The model calls the last tool that it is offered, and repeats the result. */
function toolTurn(penstock: Penstock, toolId: string, offered: number, text: string): Action {
  const action = turn(penstock, [QUESTION], String(text.length), { tool_ids: [toolId] });
  return () => {
    penstock.model.always(({ body }) => {
      const { role, content } = body.messages.at(-1) as { role: string; content: string };
      if (role === 'tool') return say(content.includes(text) ? String(text.length) : content);
      const tools = body['tools'] as { function: { name: string } }[];
      assert.equal(tools.length, offered);
      return callTools({ name: tools.at(-1)!.function.name, arguments: { text } });
    });
    return action();
  };
}

/** A Python tool, an MCP server and an OpenAPI server, each with `count` tools that echo. */
async function toolTurns(
  penstock: Penstock,
  count: number,
  text: string,
): Promise<Record<string, Action>> {
  const echo = ({ arguments: given }: { arguments: { text: string } }): string => given.text;
  const mcp = await McpStandIn.start(
    Object.fromEntries(times(count, (at) => [`echo_${at}`, echo])),
  );
  const api = await startHttpStandIn(({ body }, response) => sendJson(response, 200, String(body)));
  const schema = { type: 'object', properties: { text: { type: 'string' } } };
  const requestBody = { content: { 'application/json': { schema } } };
  const paths = times(count, (at) => [
    `/${at}`,
    { post: { operationId: `echo_${at}`, requestBody } },
  ]);
  const spec = { openapi: '3.1.0', info: {}, paths: Object.fromEntries(paths) as object };
  const connect = (...servers: object[]): Promise<unknown> =>
    penstock.admin.post('/api/v1/configs/tool_servers', { TOOL_SERVER_CONNECTIONS: servers });
  penstock.defer(() => connect().finally(() => [mcp.http, api].map((server) => server.close())));
  await connect(
    { type: 'mcp', url: mcp.url, info: { id: 'wiki' } },
    { url: api.url, spec: JSON.stringify(spec), info: { id: 'desk' } },
  );
  const { id } = await penstock.installTool(echoTools(count));
  return {
    'a Python tool': toolTurn(penstock, id, count, text),
    'an MCP server': toolTurn(penstock, 'server:mcp:wiki', count, text),
    'an OpenAPI server': toolTurn(penstock, 'server:desk', count, text),
  };
}

export const turnCases = {
  history: {
    usual: 1,
    unit: 'MB',
    setUp(penstock, megabytes) {
      penstock.model.always(say('Yes'));
      const messages = [...conversation(1000 * megabytes), QUESTION];
      const filters = { 'Python inlet': 'mask', 'TypeScript inlet': 'mask.ts' };
      return withEach(penstock, filters, (fields) => turn(penstock, messages, 'Yes', fields));
    },
  },

  image: {
    usual: 1,
    unit: 'MB',
    setUp(penstock, megabytes) {
      const url = `data:image/png;base64,${randomBytes(megabytes * MEGABYTE).toString('base64')}`;
      const content = [{ type: 'image_url', image_url: { url } }];
      penstock.model.always(({ body }) => {
        const [sent] = body.messages as { content: typeof content }[];
        return say(sent!.content[0]!.image_url.url === url ? 'Yes' : 'No');
      });
      const messages = [{ role: 'user', content }, QUESTION];
      return withEach(penstock, { 'Python inlet': 'count' }, (fields) =>
        turn(penstock, messages, 'Yes', fields),
      );
    },
  },

  filters: {
    usual: 10,
    unit: 'filters',
    async setUp(penstock, count) {
      for (let at = 0; at < count; at++) await penstock.installFilter(pluginSource('count'));
      const messages = [...conversation(4), QUESTION];
      return { inlets: turn(penstock, messages, `Hello${'+'.repeat(count)}`) };
    },
  },

  tools: {
    usual: 200,
    unit: 'offered',
    setUp: (penstock, count) => toolTurns(penstock, count, 'Hi'),
  },

  'tool-call': {
    usual: 100,
    unit: 'KB each way',
    setUp: (penstock, kilobytes) => toolTurns(penstock, 1, prose(1000 * kilobytes)),
  },

  answer: {
    usual: 20_000,
    unit: 'chunks',
    async setUp(penstock, chunks) {
      const words = filler(chunks + 1);
      penstock.model.always(answer({ steps: words }));
      const text = words.join('');
      const filters = {
        'Python stream hook': 'shout',
        'TypeScript stream hook': 'shout.ts',
        'held by an outlet': 'sign',
      };
      const expected = (name: string): string =>
        name === 'plain' ? text : name.endsWith('hook') ? text.toUpperCase() : `${text} -- signed`;
      return withEach(penstock, filters, (fields, name) =>
        turn(penstock, [QUESTION], expected(name), fields),
      );
    },
  },

  // These keep a chunk from travelling as a string.
  'provider-fields': {
    usual: 20_000,
    unit: 'chunks',
    setUp(penstock, chunks) {
      const steps = filler(chunks + 1);
      const extra = {
        service_tier: 'default',
        system_fingerprint: 'fp_0123456789',
        obfuscation: 'x7Yq',
      };
      penstock.model.always(answer({ steps, extra }));
      const text = steps.join('');
      return withEach(penstock, { 'Python stream hook': 'shout' }, (fields, name) =>
        turn(penstock, [QUESTION], name === 'plain' ? text : text.toUpperCase(), fields),
      );
    },
  },

  unstreamed: {
    usual: 2000,
    unit: 'words',
    setUp(penstock, count) {
      const words = filler(count + 1);
      penstock.model.always(answer({ steps: words }));
      return withEach(penstock, { 'Python stream hook': 'shout' }, (fields, name) => async () => {
        const { text } = await penstock.admin.chat('Hello', fields);
        assert(text === (name === 'plain' ? words.join('') : words.join('').toUpperCase()));
      });
    },
  },

  pipe: {
    usual: 2000,
    unit: 'chunks',
    async setUp(penstock, chunks) {
      const { id } = await penstock.installPipe(pluginSource('recite'));
      const fields = { model: id, max_tokens: chunks };
      return { Python: turn(penstock, [QUESTION], filler(chunks + 1).join(''), fields) };
    },
  },
} satisfies Record<string, Case>;
