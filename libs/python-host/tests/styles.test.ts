import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { Fault } from '@penstock/protocol';
import { failure, HostProcess, python } from '@penstock/testing/host';
import { describe, expect, onTestFinished, test } from 'vitest';

describe('a module-level run', () => {
  const load = (source: string) => HostProcess.load(source, { kind: 'tool' });

  test('is one tool, named for the plugin, that is given its models as objects', async () => {
    const host = await load(python`
      """
      description: Finds a room.
      """
      from datetime import date
      from pydantic import BaseModel, Field

      class InputSchema(BaseModel):
          day: date = Field(description="When.")
          guests: int = 1

      class OutputSchema(BaseModel):
          day: date
          note: str

      class Valves(BaseModel):
          api_key: str

      class UserValves(BaseModel):
          floor: int = 1

      def run(input, valves, user_valves, __user__):
          note = f"{input.day.year} {input.guests} {valves.api_key} {user_valves.floor} {__user__['id']}"
          return {"day": input.day, "note": note, "internal": "dropped"}
    `);
    const day = '2030-01-02';
    const turn = host.turn({ valves: { api_key: 'k' }, userValves: { floor: 3 } });

    expect(host.description.tools).toMatchObject([
      { name: 'subject', description: 'Finds a room.', parameters: { required: ['day'] } },
    ]);
    expect(await turn.toolJson('subject', { day, guests: null })).toEqual({
      day,
      note: '2030 1 k 3 ana',
    });
    expect(await failure(turn.tool('subject', { day: 'soon' }))).toMatchObject({
      code: 'invalid_arguments',
    });
    expect(await failure(host.turn().tool('subject', { day }))).toMatchObject({
      code: 'invalid_valves',
    });
  });

  test('gets an image as bare base64, from the model or from the conversation', async () => {
    const host = await load(python`
      from pydantic import BaseModel, Field

      class InputSchema(BaseModel):
          photo: str = Field(description="In Base64.")

      def run(input: InputSchema):
          return input.photo
    `);
    const url = (data: string) => `data:image/png;base64,${data}`;
    const content = ['AAAA', 'BBBB'].map((data) => ({
      type: 'image_url',
      image_url: { url: url(data) },
    }));
    const turn = host.turn({
      conversation: () => ({ model: 'm', messages: [{ role: 'user', content }] }),
    });
    const given = [undefined, 'attached', 'attached:1', url('CCCC'), 'DDDD'];

    const received = await Promise.all(given.map((photo) => turn.tool('subject', { photo })));

    expect(received).toEqual(['BBBB', 'BBBB', 'AAAA', 'CCCC', 'DDDD']);
    expect((await failure(turn.tool('subject', { photo: 'attached:3' }))).message).toContain(
      'has 2 images',
    );
  });

  test('awaits the tools of its chain when it is async, and can catch their failures', async () => {
    const host = await load(python`
      async def run(workflow):
          tools = workflow["tools"]
          found = await tools["search"].find(text="a")
          try:
              await tools.get("broken").run(found)
          except Exception as error:
              return f"{found['text']}: {error}"
    `);
    const turn = host.turn({
      runTool: ({ method, arguments: given }) => {
        if (method === 'find') return given;
        throw new Fault('timeout', 'Too slow.');
      },
    });

    expect(host.description.chains).toEqual(['broken', 'search']);
    expect(await turn.tool('subject')).toBe('a: The tool "broken" failed: Too slow.');
  });
});

describe('a Pipeline', () => {
  const body = { model: 'subject', messages: [{ role: 'user', content: 'Hi' }] };

  test('starts once, with its valves, hears of each change, and is told of its end', async () => {
    const host = await HostProcess.load(python`
      import asyncio
      from pydantic import BaseModel

      heard = []

      class Pipeline:
          class Valves(BaseModel):
              url: str
              size: int = 1

          def __init__(self):
              self.valves = self.Valves(url="default")

          async def on_startup(self):
              await asyncio.sleep(0.01)
              heard.append(f"start {self.valves.url} {self.valves.size}")

          def on_valves_updated(self):
              heard.append(f"update {self.valves.url} {self.valves.size}")

          async def on_shutdown(self):
              heard.append("end")
              raise SystemError(", ".join(heard))

          def pipe(self, user_message, model_id, messages, body):
              return model_id
    `);
    expect(host.description.valves).toMatchObject({
      properties: { url: { default: 'default' } },
      required: [],
    });

    const answers = await Promise.all(
      ['ana', 'ben'].map((user) => host.turn({ user, valves: { size: 2 } }).pipe(body)),
    );
    await host.turn({ valves: { url: 'set' } }).pipe(body);
    const { message } = await failure(host.turn().session.call('unload', null));

    expect(answers.flat()).toEqual([{ text: 'subject' }, { text: 'subject' }]);
    expect(message).toBe('start default 2, update default 2, update set 1, end');
  });

  test('that extends the function-calling blueprint adds the result of the chosen tool', async () => {
    const content = '```json\n{"name": "add", "parameters": {"a": 2, "b": 3}}\n```';
    const model = createServer((_, response) =>
      response.end(JSON.stringify({ choices: [{ message: { content } }] })),
    );
    await new Promise<void>((resolve) => model.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void model.close());
    const host = await HostProcess.load(
      python`
        from blueprints.function_calling_blueprint import Pipeline as Blueprint

        class Pipeline(Blueprint):
            class Tools:
                def add(self, a: int, b: int) -> str:
                    return f"sum {a + b}"

            def __init__(self):
                super().__init__()
                self.tools = self.Tools()
      `,
      { kind: 'function' },
    );
    const url = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
    const valves = { OPENAI_API_BASE_URL: url, TEMPLATE: 'Known: {{CONTEXT}}' };

    const { messages } = await host.turn({ valves }).hook('inlet', body);

    expect(messages).toEqual([{ role: 'system', content: 'Known: sum 5' }, ...body.messages]);
  });
});
