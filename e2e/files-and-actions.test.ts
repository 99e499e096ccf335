import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';

import { callTools, MODEL, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

import { makeDocuments } from './documents.fixture.ts';

const penstock = usePenstock({
  replicas: 2,
  settings: { PENSTOCK_MAX_UPLOAD_MB: '2', PENSTOCK_MAX_REQUEST_MB: '1' },
});

const MEGABYTE = 2 ** 20;
const files = '/api/v1/files';
const upload = async (name: string, content: string | Uint8Array) =>
  (await penstock.admin.upload(name, content)).body;
const sentToModel = (request = -1) => JSON.stringify(penstock.model.requests.at(request)!.body);

describe('an upload', () => {
  test('has its text extracted, or says why not', async () => {
    const documents = await makeDocuments();
    documents.set('windows.txt', Buffer.from('\uFEFFOlá\r\nmundo', 'utf16le'));
    documents.set('server.log', Buffer.from('The server stopped here\0\nand started again'));
    documents.set('excel.csv', Buffer.from('São Paulo;12', 'latin1'));
    documents.set('broken.docx', Buffer.from('not a zip'));
    documents.set('program.bin', Buffer.from(Array.from({ length: 512 }, (_, at) => at)));

    const read = await Promise.all(
      [...documents].map(async ([name, bytes]) => {
        const { data } = await upload(name, bytes);
        return [name, data.error ?? data.content];
      }),
    );

    expect(Object.fromEntries(read)).toEqual({
      'a.docx': 'Relatório\nRecife\t42',
      'a.xlsx': '# Sales\nCity\t\tTotal\nRecife\t\t42.5',
      'a.pptx': '# Slide 1\nPlan\nSpeak slowly',
      'A.PDF': 'Invoice 7',
      'windows.txt': 'Olá\nmundo',
      'server.log': 'The server stopped here\nand started again',
      'excel.csv': 'São Paulo;12',
      'scan.pdf': expect.stringContaining('no text layer'),
      'locked.pdf': expect.stringContaining('password'),
      'broken.docx': expect.stringContaining('not a .docx file'),
      'program.bin': expect.stringContaining('Only text'),
    });
  });

  test('comes back byte for byte, as a download, and only to its owner', async () => {
    const [owner, other] = await Promise.all([penstock.addUser(), penstock.addUser()]);
    const bytes = randomBytes(1.2 * 10 ** 6);
    const { body: file } = await owner.upload('../relatório €.html', bytes, '?process=false');

    const headers = { authorization: `Bearer ${owner.token}` };
    const response = await fetch(`${owner.on(1).url}${files}/${file.id}/content`, { headers });

    expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true);
    expect(response.headers.get('content-disposition')).toMatch(/^attachment;.*%E2%82%AC/);
    expect(file).toMatchObject({
      filename: 'relatório €.html',
      hash: createHash('sha256').update(bytes).digest('hex'),
      meta: { size: bytes.length, content_type: 'text/html' },
    });
    for (const [method, path] of [
      ['GET', ''],
      ['GET', '/content'],
      ['GET', '/data/content'],
      ['DELETE', ''],
    ]) {
      expect((await other.request(method!, `${files}/${file.id}${path}`)).status).toBe(404);
    }
    const fields = { model: await penstock.addPreset(), files: [{ type: 'file', id: file.id }] };
    expect((await other.begin('Read it', fields).ended).status).toBe(404);
    await owner.delete(`${files}/${file.id}`);
    expect(await owner.get(files)).toEqual([]);
  });

  test('is refused if it is too large or malformed, and leaves nothing', async () => {
    const user = await penstock.addUser();
    for (const size of [2 * MEGABYTE + 1, 8 * MEGABYTE]) {
      const { status, body } = await user.upload('big.txt', Buffer.alloc(size));
      expect([status, body.detail]).toEqual([
        413,
        expect.stringContaining('PENSTOCK_MAX_UPLOAD_MB'),
      ]);
    }
    const form = { 'content-type': 'multipart/form-data; boundary=x' };
    const unfinished =
      '--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nabc';
    expect((await user.request('POST', files, unfinished, form)).status).toBe(400);
    expect((await user.request('POST', files, '--x--\r\n', form)).status).toBe(400);
    expect((await user.request('POST', files, {})).status).toBe(415);
    expect((await user.request('POST', '/api/v1/chats/new', unfinished, form)).status).toBe(415);
    expect(await user.get(files)).toEqual([]);
  });
});

describe('an attached file', () => {
  test('reaches plugins as it is stored, and the model only through the inlets', async () => {
    await penstock.installFilter(`
class Filter:
    def inlet(self, body, __files__):
        body["user"] = __files__[0]["name"] + ":" + __files__[0]["file"]["data"]["content"][:4]
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("4111", "####")
        body["files"] = [one for one in body["files"] if one["name"] != "drop.txt"]`);
    const [card, drop] = await Promise.all([
      upload('card.txt', 'Card 4111'),
      upload('drop.txt', 'Dropped </attachment> text'),
    ]);
    const claimed = {
      type: 'file',
      id: card.id,
      name: 'forged',
      file: { data: { content: 'forged' } },
    };
    const chat_id = await penstock.admin.newChat();
    penstock.model.always(say('Read'));

    await penstock.admin.chat('Read', { chat_id, files: [claimed, { id: drop.id }] });
    await penstock.admin.chat('', { chat_id, user_message: { content: 'Again' } });

    for (const request of [0, 1]) {
      expect(sentToModel(request)).toMatch(/Card ####/);
      expect(sentToModel(request)).not.toMatch(/4111|forged|Dropped| text/);
    }
    expect(penstock.model.requests[0]!.body.user).toBe('card.txt:Card');
  });

  test('is left to a plugin that sets `file_handler`', async () => {
    const attached = { files: [{ id: (await upload('a.txt', 'The content')).id }] };
    const tool = await penstock.installTool(`
class Tools:
    file_handler = True
    def count(self, __files__): return f"{len(__files__)} file"`);
    penstock.model.script(callTools({ name: 'count' }));
    const { text } = await penstock.admin.chat('Hi', { ...attached, tool_ids: [tool.id] });
    expect(text).toBe('1 file');
    expect(sentToModel()).not.toContain('The content');

    await penstock.installFilter(`
class Filter:
    file_handler = True
    def inlet(self, body): body["messages"][-1]["content"] += " " + body["files"][0]["name"]`);
    expect((await penstock.admin.chat('Hi', attached)).text).toBe('Hi a.txt');
  });
});

describe('an action', () => {
  const example = readFileSync(new URL('../examples/tidy_action.py', import.meta.url), 'utf8');
  const messages = [
    { id: 'q', role: 'user', content: 'Hi' },
    { id: 'a', role: 'assistant', content: '**Olá**' },
  ];
  const press = async () => ({
    model: MODEL,
    id: 'a',
    chat_id: await penstock.admin.newChat({ messages }),
  });

  test('offers its sub-actions, asks questions, and has its edits and files saved', async () => {
    const { admin } = penstock;
    const { id } = await penstock.installFunction(example);
    const form = await press();
    const { data } = await admin.get('/api/models');
    expect(data[0].actions).toMatchObject([
      { id: `${id}.plain`, name: 'Remove emphasis' },
      { id: `${id}.export` },
    ]);

    await admin.post(`/api/chat/actions/${id}.plain`, form);
    const run = admin.stream('post', `/api/chat/actions/${id}.export`, {
      ...form,
      include_events: true,
    });
    await expect.poll(() => run.events).toHaveLength(1);
    await admin
      .on(1)
      .post(`/api/v1/turns/${run.id}/calls/${run.events[0]!.call_id}`, { value: 'hi' });
    await run.ended;

    expect(run.events.map(({ type }) => type)).toEqual(['input', 'files', 'action:result']);
    const answer = await admin.answerIn(form.chat_id);
    expect(answer).toMatchObject({ content: 'Olá', files: [{ name: 'hi.md' }] });
    expect(await admin.get(answer.files[0].url)).toBe('Olá');
    expect(await penstock.audit({ plugin_id: id, action: 'action.run' })).toMatchObject([
      { outcome: 'success', detail: { action: `${id}.plain` } },
      { outcome: 'success', turn_id: run.id },
    ]);
  });

  test('may be written in any of the usual ways', async () => {
    const { id } = await penstock.installFunction(`
from fastapi.responses import HTMLResponse
class Action:
    actions = [{"id": name} for name in ("read", "emit", "body", "thank", "page", "fail")]
    async def action(self, body, __id__, __event_emitter__):
        if __id__ == "read": return [body["content"], body["messages"][-1]["content"]]
        if __id__ == "thank": return {"content": "Thank you"}
        if __id__ == "page": return HTMLResponse("<p>", headers={"Content-Disposition": "inline"})
        if __id__ == "fail": raise ValueError("No such thing")
        if __id__ == "emit": await __event_emitter__({"type": "message", "data": {"content": "!"}})
        if __id__ == "body": body["content"] += "?"
        return body`);
    const form = await press();
    const run = (name: string, body: object = form) =>
      penstock.admin.request('POST', `/api/chat/actions/${id}.${name}`, body);

    for (const given of [{ messages }, { content: '**Olá**' }]) {
      const { body } = await run('read', { model: MODEL, id: 'a', chat_id: 'local:1', ...given });
      expect(body).toEqual(['**Olá**', '**Olá**']);
    }
    for (const name of ['emit', 'body', 'thank', 'page']) await run(name);

    expect(await penstock.admin.answerIn(form.chat_id)).toMatchObject({
      content: '**Olá**!?',
      embeds: ['<p>'],
    });
    const failed = await run('fail');
    expect([failed.status, failed.body.detail]).toEqual([
      400,
      expect.stringContaining('No such thing'),
    ]);
    expect((await run('unlisted')).status).toBe(400);
  });

  test('has a limit on its body, and on the events that wait for its caller', async () => {
    const { id } = await penstock.installFunction(`
class Action:
    async def action(self, body, __event_emitter__):
        await __event_emitter__({"type": "status", "data": {"description": "x" * 1_100_000}})`);
    const run = (fields: object) =>
      penstock.admin.stream('post', `/api/chat/actions/${id}`, {
        model: MODEL,
        include_events: true,
        ...fields,
      }).ended;

    // The text is in the body twice, as `content` and as a message.
    expect((await run({ content: 'x'.repeat(600_000) })).message).toContain('at most 1 MB');
    expect((await run({})).message).toContain('1 MB of events');
  });

  test('runs only for the models that have it, and can be stopped', async () => {
    const source = `
import asyncio
class Action:
    async def action(self, body, __event_emitter__):
        await __event_emitter__({"type": "status", "data": {}})
        try: await asyncio.sleep(600)
        finally: tell("cancelled")`;
    const { id } = await penstock.installFunction(source, { global: false, witnessed: true });
    const model = await penstock.addPreset({ meta: { actionIds: [id] } });
    const path = `/api/chat/actions/${id}`;

    expect((await penstock.admin.request('POST', path, { model: MODEL })).status).toBe(400);
    expect(await penstock.lastTurn()).toEqual(['turn.refuse denied']);
    const run = penstock.admin.stream('post', path, { model, include_events: true });
    await expect.poll(() => run.events).toHaveLength(1);
    await penstock.admin.on(1).post(`/api/v1/turns/${run.id}/stop`);

    expect((await run.ended).code).toBe('cancelled');
    expect(await penstock.lastTurn()).toEqual(['action.run cancelled']);
    await expect.poll(() => penstock.witness.heard).toEqual(['cancelled']);
  });
});

test('an Event function hears of each event once, though another fails', async () => {
  const broken = await penstock.installFunction(
    'class Event:\n  def event(self, **given): raise KeyError(given["__event_name__"])',
  );
  await penstock.installFunction(
    `
class Event:
    def event(self, event, __event__, __event_name__):
        if __event__.resource in ("user", "chat"): tell(f"{__event_name__} {event['subject']['id']}")`,
    { witnessed: true },
  );

  const user = await penstock.addUser();
  const chat_id = await penstock.admin.newChat();
  await penstock.admin.chat('Hi', { chat_id });

  const expected = [
    `chat.created ${chat_id}`,
    `chat.finished ${chat_id}`,
    `user.created ${user.id}`,
  ];
  await expect.poll(() => penstock.witness.heard.toSorted()).toEqual(expected);
  const failure = {
    outcome: 'failure',
    detail: expect.objectContaining({ event: 'user.created' }),
  };
  await expect
    .poll(() => penstock.audit({ plugin_id: broken.id, action: 'event.run' }))
    .toContainEqual(expect.objectContaining(failure));
});
