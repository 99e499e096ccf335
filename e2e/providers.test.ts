import {
  answer,
  callTools,
  cut,
  httpError,
  MODEL,
  raw,
  say,
  sse,
  usePenstock,
} from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

import { connector, type Heard, inTurn, StandIn } from './connections.fixture.ts';

// Azure App Service's way to offer an identity. Naming the credential keeps the SDK from trying any other.
const entra = await StandIn.start({
  'GET /token': () => ({
    access_token: 'entra-token',
    expires_on: Math.floor(Date.now() / 1000) + 86_400,
    token_type: 'Bearer',
  }),
});
const penstock = usePenstock({
  settings: {
    PENSTOCK_PROVIDER_RETRIES: '2',
    PENSTOCK_MAX_REQUEST_MB: '1',
    AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
    IDENTITY_ENDPOINT: `${entra.url}/token`,
    IDENTITY_HEADER: 'proof',
    NO_PROXY: '127.0.0.1',
    ANTHROPIC_API_KEY: 'the key of the environment',
  },
});
const connect = connector(penstock);

const KEY = 'the-connections-key';
const PIXELS = Buffer.from('pixels').toString('base64');
const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PIXELS}` } };
const QUESTION = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: [{ type: 'text', text: 'Where is this?' }, image] },
];

let tool_ids: string[];
beforeAll(async () => {
  const source =
    'class Tools:\n    def locate(self, hint: str = "") -> str: return f"Recife{hint}"';
  tool_ids = [(await penstock.installTool(source)).id];
});

const listed = async () => (await penstock.admin.get('/api/models')).data;

describe('Azure OpenAI', () => {
  const filterResults = { id: '', choices: [], prompt_filter_results: [{ prompt_index: 0 }] };
  const delta = (fields: object, finish_reason: string | null = null) => ({
    choices: [{ index: 0, delta: fields, finish_reason }],
  });
  const annotation = { choices: [{ index: 0, finish_reason: null, content_filter_results: {} }] };

  test('is called by deployment and api-version, with its key in api-key', async () => {
    const path = 'POST /openai/deployments/gpt%2F4o/chat/completions';
    const last = raw(
      sse(filterResults, delta({ content: 'Recife' }), delta({}, 'stop'), annotation, '[DONE]'),
    );
    const azure = await StandIn.start({ [path]: inTurn(callTools({ name: 'locate' }), last) });
    const config = { azure: true, api_version: '2025-04-01-preview', model_ids: ['gpt/4o'] };
    await connect({ url: azure.url, key: KEY, config });

    const { text } = await penstock.admin.chat(QUESTION, {
      model: 'gpt/4o',
      tool_ids,
      stream: true,
    });

    expect(text).toBe('Recife');
    const { line, headers, body } = azure.heard[1]!;
    expect(line).toBe(`${path}?api-version=2025-04-01-preview`);
    expect([headers['api-key'], headers.authorization]).toEqual([KEY, undefined]);
    expect(headers['user-agent']).toMatch(/^Penstock\//);
    expect(body.messages).toMatchObject([
      ...QUESTION,
      { role: 'assistant' },
      { content: 'Recife' },
    ]);
  });

  test("takes the worker's Entra identity, and asks for its token once", async () => {
    const azure = await StandIn.start({ 'POST /openai/v1/chat/completions': () => say('Hello') });
    const config = { provider: 'azure', auth_type: 'microsoft_entra_id', model_ids: ['chat'] };
    await connect({ url: `${azure.url}/openai/v1`, config });

    for (const stream of [false, true]) await penstock.admin.chat('Hi', { model: 'chat', stream });

    expect(azure.heard.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill('Bearer entra-token'),
    );
    expect(entra.heard).toMatchObject([{ line: expect.stringContaining('cognitiveservices') }]);
  });

  test('needs the names of its deployments', async () => {
    const saving = connect({ url: entra.url, config: { provider: 'azure' } });
    await expect(saving).rejects.toThrow(/400.*model_ids/);
  });
});

describe('Anthropic', () => {
  const events = (...all: { type: string; [field: string]: unknown }[]) =>
    raw(all.map((one) => `event: ${one.type}\ndata: ${JSON.stringify(one)}\n\n`).join(''));
  const usage = { input_tokens: 5, cache_read_input_tokens: 20, output_tokens: 1 };
  const opening = { type: 'message_start', message: { id: 'msg_1', content: [], usage } };
  const block = (index: number, content_block: object, ...deltas: object[]) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const closing = (stop_reason: string) => [
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 3 } },
    { type: 'message_stop' },
  ];
  const words = block(0, { type: 'text', text: '' }, { type: 'text_delta', text: 'Recife' });
  const whole = events(opening, { type: 'ping' }, ...words, ...closing('end_turn'));

  async function anthropicSaying(...replies: object[]) {
    const anthropic = await StandIn.start({
      'GET /v1/models': () => ({
        data: [{ id: 'claude', display_name: 'Claude' }],
        has_more: false,
      }),
      'POST /v1/messages': inTurn(...replies),
    });
    await connect({ url: `${anthropic.url}/v1`, key: KEY, config: { provider: 'anthropic' } });
    return anthropic;
  }

  test.each([false, true])('thinks, sees and calls tools (stream: %s)', async (stream) => {
    const json = (partial_json: string) => ({ type: 'input_json_delta', partial_json });
    const use = (id: string) => ({ type: 'tool_use', id, name: 'locate', input: {} });
    const calling = events(
      opening,
      ...block(
        0,
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: 'A beach.' },
        { type: 'signature_delta', signature: 'signed' },
      ),
      ...block(1, use('toolu_1'), json('{"hint"'), json(': "!"}')),
      ...block(2, use('toolu_2'), json('')),
      ...closing('tool_use'),
    );
    const anthropic = await anthropicSaying(calling, whole);
    expect(await listed()).toContainEqual(
      expect.objectContaining({ id: 'claude', name: 'Claude' }),
    );

    const fields = {
      tool_ids,
      stream,
      thinking: { type: 'adaptive' },
      stop: 'END',
      temperature: 1,
    };
    const { text, parts } = await penstock.admin.chat(QUESTION, {
      model: 'claude',
      ...fields,
      stream_options: { include_usage: true },
    });

    expect(text).toBe('Recife');
    expect(parts.at(-1).usage).toMatchObject({ prompt_tokens: 50, completion_tokens: 6 });
    const { headers, body } = anthropic.posts[1]!;
    expect(headers).toMatchObject({
      authorization: `Bearer ${KEY}`,
      'anthropic-version': '2026-10-21',
    });
    const result = (tool_use_id: string, said: string) => ({
      type: 'tool_result',
      tool_use_id,
      content: [{ type: 'text', text: said }],
    });
    const source = { type: 'base64', media_type: 'image/png', data: PIXELS };
    expect(body).toEqual({
      model: 'claude',
      stream: true,
      max_tokens: 8192,
      thinking: fields.thinking,
      stop_sequences: ['END'],
      system: [{ type: 'text', text: 'Be brief.' }],
      tools: [expect.objectContaining({ name: 'locate', input_schema: expect.any(Object) })],
      tool_choice: { type: 'auto' },
      messages: [
        {
          role: 'user',
          content: [
            { type: 'text', text: 'Where is this?' },
            { type: 'image', source },
          ],
        },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'A beach.', signature: 'signed' },
            { ...use('toolu_1'), input: { hint: '!' } },
            use('toolu_2'),
          ],
        },
        { role: 'user', content: [result('toolu_1', 'Recife!'), result('toolu_2', 'Recife')] },
      ],
    });
  });

  test('is sent a temperature only under the API version that takes one', async () => {
    const anthropic = await StandIn.start({ 'POST /v1/messages': () => whole });
    const config = { provider: 'anthropic', api_version: '2023-06-01', model_ids: ['claude'] };
    await connect({ url: anthropic.url, config });

    await penstock.admin.chat('Hi', { model: 'claude', temperature: 1.5 });

    const [{ headers, body }] = anthropic.posts as [Heard];
    expect([headers['anthropic-version'], body.temperature]).toEqual(['2023-06-01', 1]);
    expect(JSON.stringify(headers)).not.toContain('the key of the environment');
  });

  test('an overload is retried, a refusal passed on, and a cut stream never whole', async () => {
    const error = (type: string, message: string) => ({ type: 'error', error: { type, message } });
    const anthropic = await anthropicSaying(
      events(opening, error('overloaded_error', 'Overloaded')),
      whole,
      httpError(400, error('invalid_request_error', `Too long for ${KEY}`)),
      events(opening, ...words),
      httpError(307, '', { location: `${entra.url}/elsewhere` }),
    );
    const ask = (fields = {}) => penstock.admin.chat('Hi', { model: 'claude', ...fields });

    expect((await ask()).text).toBe('Recife');
    await expect(ask()).rejects.toThrow('400 Too long for [redacted]');
    await expect(ask()).rejects.toThrow(/502.*cut short/);
    await expect(ask()).rejects.toThrow(/502.*answered 307/);
    await expect(ask({ n: 2 })).rejects.toThrow(/400.*one choice/s);
    expect(anthropic.posts).toHaveLength(5);
  });
});

describe('Ollama', () => {
  const lines = (...all: object[]) => raw(...all.map((one) => `${JSON.stringify(one)}\n`));
  const piece = (message: object) => ({ message: { content: '', ...message }, done: false });
  const done = {
    ...piece({}),
    done: true,
    done_reason: 'stop',
    prompt_eval_count: 7,
    eval_count: 3,
  };

  test("gets a preset's options, images and tools, and reports its errors", async () => {
    const call = { function: { name: 'locate', arguments: { hint: '!' } } };
    const ollama = await StandIn.start({
      'GET /api/tags': () => ({ models: [{ name: 'gemma3:4b' }] }),
      'POST /api/chat': inTurn(
        lines(piece({ thinking: 'A beach.' }), piece({ tool_calls: [call] }), done),
        lines(piece({ content: 'Rec' }), piece({ content: 'ife' }), done),
        lines(piece({ content: 'Rec' }), { error: 'the runner stopped' }),
        lines(piece({ content: 'Rec' })),
      ),
    });
    await connect({ url: ollama.url, config: { provider: 'ollama' } });
    const params = { num_ctx: 32_768, keep_alive: '1h', max_tokens: 50 };
    const model = await penstock.addPreset({ base_model_id: 'gemma3:4b', params });

    const { text } = await penstock.admin.chat(QUESTION, { model, tool_ids, stream: true });

    expect(text).toBe('Recife');
    expect(ollama.posts[1]!.body).toEqual({
      model: 'gemma3:4b',
      stream: true,
      keep_alive: '1h',
      options: { num_ctx: 32_768, num_predict: 50 },
      tools: [{ type: 'function', function: expect.objectContaining({ name: 'locate' }) }],
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: 'Where is this?', images: [PIXELS] },
        { role: 'assistant', content: '', thinking: 'A beach.', tool_calls: [call] },
        { role: 'tool', content: 'Recife!', tool_name: 'locate' },
      ],
    });
    await expect(penstock.admin.chat('Hi', { model })).rejects.toThrow('502 the runner stopped');
    await expect(penstock.admin.chat('Hi', { model })).rejects.toThrow(/502.*cut short/);
    const linked = [{ role: 'user', content: [{ ...image, image_url: { url: '/etc/hosts' } }] }];
    await expect(penstock.admin.chat(linked, { model })).rejects.toThrow(/400.*data:/);
  });
});

describe("OpenAI's API as others speak it", () => {
  const signature = { extra_content: { google: { thought_signature: 'signed' } } };
  const called = { name: 'locate', arguments: '{"hint":"!"}' };
  const call = { id: 'call-1', type: 'function', function: called };

  test.each([
    {
      name: 'Gemini',
      root: '/v1beta/openai',
      entry: { id: 'models/gemini-2.5-flash', display_name: 'Gemini 2.5 Flash' },
      // A call comes whole and unnumbered, and the answer ends as if there were none.
      first: answer({ steps: [{ tool_calls: [{ ...call, ...signature }] }], finishReason: 'stop' }),
      replayed: { tool_calls: [{ ...call, ...signature }] },
      own: { extra_body: { google: { thinking_config: { include_thoughts: true } } } },
    },
    {
      name: 'vLLM',
      root: '/v1',
      entry: { id: 'Qwen/Qwen3-8B', max_model_len: 32_768 },
      first: answer({
        steps: [
          { reasoning: 'A beach.' },
          { tool_calls: [{ ...call, index: 0, function: { name: 'locate' } }] },
          { tool_calls: [{ index: 0, function: { arguments: called.arguments } }] },
        ],
        finishReason: 'tool_calls',
      }),
      replayed: { reasoning: 'A beach.', tool_calls: [call] },
      own: { top_k: 20, chat_template_kwargs: { enable_thinking: true } },
    },
  ])('$name keeps its own fields through a round of tools', async (provider) => {
    const { root, entry, first, replayed, own } = provider;
    const server = await StandIn.start({
      [`GET ${root}/models`]: () => ({ object: 'list', data: [entry] }),
      [`POST ${root}/chat/completions`]: inTurn(first, say('Rec', 'ife')),
    });
    await connect({ url: `${server.url}${root}/`, key: KEY });
    expect((await listed()).at(-1)).toMatchObject({
      ...entry,
      name: entry.display_name ?? entry.id,
    });

    const fields = { model: entry.id, tool_ids, stream: true, ...own };
    expect((await penstock.admin.chat(QUESTION, fields)).text).toBe('Recife');

    expect(server.posts[1]).toMatchObject({
      headers: { authorization: `Bearer ${KEY}` },
      body: { ...own, messages: [...QUESTION, replayed, { content: 'Recife!' }] },
    });
  });
});

describe("a provider's failure", () => {
  const limited = (seconds: number) => httpError(429, undefined, { 'retry-after': `${seconds}` });

  /** Two connections that offer the model `twin`. */
  async function twins(...replies: [object[], object[]]) {
    const servers = await Promise.all(
      replies.map((own) => StandIn.start({ 'POST /chat/completions': inTurn(...own) })),
    );
    await connect(...servers.map(({ url }) => ({ url, config: { model_ids: ['twin'] } })));
    return {
      servers,
      calls: () => servers.map(({ posts }) => posts.length),
      ask: () => penstock.admin.chat('Hi', { model: 'twin', stream: true }),
    };
  }

  test('is retried no sooner than Retry-After, and each attempt is audited', async () => {
    const times: number[] = [];
    const replies = inTurn(limited(1), httpError(503), say('At last'));
    penstock.model.always(
      (request) => (times.push(Date.now()), replies(request as never) as never),
    );

    expect((await penstock.admin.chat('Hi')).text).toBe('At last');

    expect(times[1]! - times[0]!).toBeGreaterThan(990);
    expect(await penstock.lastTurn()).toEqual([
      'model.call failure',
      'model.call failure',
      'model.call success',
    ]);
  });

  test('reaches the caller once the retries are spent, or would take too long', async () => {
    penstock.model.always(limited(0));
    await expect(penstock.admin.chat('Hi')).rejects.toMatchObject({ status: 429 });
    expect(penstock.model.requests).toHaveLength(3);

    const { ask, calls } = await twins([limited(60)], [limited(60)]);
    await expect(ask()).rejects.toMatchObject({ status: 429 });
    expect(calls()).toEqual([1, 1]);
  });

  test('passes the turn to another connection, which comes first while the pause lasts', async () => {
    const { ask, calls } = await twins([limited(60)], [say('Second')]);

    const { id, text } = await ask();
    await ask();

    expect([text, calls()]).toEqual(['Second', [1, 2]]);
    const records = await penstock.audit({ turn_id: id });
    expect(records.map(({ outcome }) => outcome)).toEqual(['failure', 'success']);
    expect(new Set(records.map(({ detail }) => detail.connection_id)).size).toBe(2);
  });

  test('fails over for an outage or a refused key, but not for a bad request or a begun answer', async () => {
    const first = [httpError(401), httpError(400), say('Hal', cut)];
    const { ask, calls, servers } = await twins(first, [say('Second')]);

    expect((await ask()).text).toBe('Second');
    await expect(ask()).rejects.toMatchObject({ status: 400 });
    await expect(ask()).rejects.toMatchObject({ code: 'provider_error' });
    servers[0]!.isDown = true;
    expect((await ask()).text).toBe('Second');
    expect(calls()).toEqual([3, 2]);
  });
});

describe('an uploaded image', () => {
  const upload = async (content: string | Uint8Array = 'pixels') =>
    (await penstock.admin.upload('beach.png', content)).body.id as string;
  const asked = (text: string, ...images: object[]) => ({
    role: 'user',
    content: images.length > 0 ? [{ type: 'text', text }, ...images] : text,
  });
  const sent = () => penstock.model.requests.at(-1)!.body.messages;

  test('reaches the model once, whether it is attached or shown by its id', async () => {
    const id = await upload();
    const byId = asked('Where?', { ...image, image_url: { url: `/api/v1/files/${id}/content` } });

    for (const [messages, files] of [
      [[asked('Where?')], [{ type: 'file', id }]],
      [[asked('Where?')], [{ type: 'image', url: image.image_url.url }]],
      [[byId], undefined],
      [[byId], [{ id }]],
    ]) {
      await penstock.admin.chat(messages!, { files });
      expect(sent()).toEqual([asked('Where?', image)]);
    }
  });

  test('stays with its own question in a saved chat, unless the model cannot see', async () => {
    const chat_id = await penstock.admin.newChat();
    const ask = (content: string, files?: object[], model = MODEL) =>
      penstock.admin.chat(content, {
        chat_id,
        model,
        user_message: { role: 'user', content, files },
      });
    penstock.model.always(say('Recife'));

    await ask('Where?', [{ type: 'file', id: await upload() }]);
    await ask('Sure?');
    const answered = { role: 'assistant', content: 'Recife' };
    expect(sent()).toEqual([asked('Where?', image), answered, asked('Sure?')]);

    await ask('Well?', [], await penstock.addPreset({ meta: { capabilities: { vision: false } } }));
    expect(sent()[0]).toEqual(asked('Where?'));
  });

  test("is refused if it is another user's, or too large", async () => {
    const [user, model] = await Promise.all([penstock.addUser(), penstock.addPreset()]);
    const theirs = asked('Where?', { ...image, image_url: { url: await upload() } });
    await expect(user.chat([theirs], { model })).rejects.toMatchObject({ status: 404 });

    const files = [{ id: await upload(new Uint8Array(900_000)) }];
    await expect(penstock.admin.chat('Where?', { files })).rejects.toThrow(/413.*images/);
    expect(penstock.model.requests).toEqual([]);
  });
});
