import { callTools, MODEL, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ settings: { PENSTOCK_MAX_TOOL_DEPTH: '2' } });

const lastRequest = () => penstock.model.requests.at(-1)!.body;

async function use(
  name: string,
  given: object,
  { by = penstock.admin, also = [] as string[], model = MODEL } = {},
) {
  penstock.model.script(callTools({ name, arguments: given }), say('Done'));
  const { id } = await by.chat('Go', { model, tool_ids: [name, ...also] });
  const records = await penstock.audit({ turn_id: id, action: 'tool.run' });
  return { result: lastRequest().messages.at(-1).content, records };
}

const DOUBLE = `
from pydantic import BaseModel

class InputSchema(BaseModel):
    number: int

class OutputSchema(BaseModel):
    number: int

class Valves(BaseModel):
    factor: int = 2

def run(input: InputSchema, valves: Valves) -> OutputSchema:
    return OutputSchema(number=input.number * valves.factor)
`;

const CHAIN = `
from pydantic import BaseModel

class InputSchema(BaseModel):
    other: str = ""

def run(input: InputSchema, workflow: dict):
    if input.other:
        return workflow["tools"][input.other].run({"other": input.other})
    first = workflow["tools"]["double"].run({"number": 2})
    return workflow["tools"]["double"].run(first)
`;

test('a chain calls only what its user may, each call is audited, and its depth is bounded', async () => {
  await penstock.installTool(DOUBLE, { id: 'double', valves: { factor: 3 } });
  await penstock.installTool(CHAIN, { id: 'chain', access: 'public' });
  const clock = 'class Tools:\n    def now(self):\n        return "noon"\n';
  await penstock.installTool(clock, { id: 'clock' });

  const chained = await use('chain', {});
  expect(JSON.parse(chained.result)).toEqual({ number: 18 });
  const exhibit = { digest: expect.any(String) };
  const inner = {
    plugin_id: 'double',
    detail: { called_by: 'chain', depth: 1, input: exhibit },
  };
  expect(chained.records).toMatchObject([
    { plugin_id: 'chain', outcome: 'success' },
    { ...inner, outcome: 'success' },
    { ...inner, outcome: 'success' },
  ]);
  expect(chained.records[1].detail.output).toMatchObject(exhibit);

  const model = await penstock.addPreset({ access: 'public' });
  const stranger = await use('chain', {}, { by: await penstock.addUser(), model });
  expect(stranger.result).toContain('has no tool with the id');
  expect(stranger.records).toMatchObject([{ outcome: 'failure' }, { ...inner, outcome: 'denied' }]);

  // An id that comes from the model reaches only the tools of the turn.
  expect((await use('chain', { other: 'clock' })).records[1]).toMatchObject({ outcome: 'denied' });
  expect((await use('chain', { other: 'clock' }, { also: ['clock'] })).result).toBe('noon');

  const endless = await use('chain', { other: 'chain' });
  expect(endless.result).toContain('at most 2 deep (PENSTOCK_MAX_TOOL_DEPTH)');
  expect(endless.records).toHaveLength(4);
});

describe('a Pipeline', () => {
  const FILTER = `
from pydantic import BaseModel
from schemas import OpenAIChatMessage
from utils.pipelines.main import get_last_user_message

class Pipeline:
    class Valves(BaseModel):
        pipelines: list[str] = []
        mark: str

    def __init__(self):
        self.type = "filter"
        self.valves = self.Valves(pipelines=["*"], mark="!")

    async def inlet(self, body, user=None):
        text = get_last_user_message(body["messages"]) + self.valves.mark + user["role"]
        body["messages"] = [OpenAIChatMessage(role="user", content=text).model_dump()]
        return body
`;

  test('filters the models that its valve lists, and the presets on them', async () => {
    const filter = await penstock.installFilter(FILTER, { global: false });
    const preset = await penstock.addPreset({});
    const ask = async (model: string) => (await penstock.admin.chat('Hi', { model })).text;
    expect(await ask(MODEL)).toBe('Hi!admin');

    await filter.setValves({ pipelines: [MODEL] });
    expect(await ask(preset)).toBe('Hi!admin');

    await filter.setValves({ pipelines: [preset], mark: '?' });
    expect([await ask(MODEL), await ask(preset)]).toEqual(['Hi', 'Hi?admin']);
  });

  const MANIFOLD = `
class Pipeline:
    def __init__(self):
        self.type = "manifold"
        self.name = "Lab: "
        self.pipelines = []

    async def on_startup(self):
        self.pipelines = [{"id": "v1.5", "name": "Small"}]

    async def inlet(self, body, user):
        self.chat = body["metadata"]["chat_id"]
        return body

    def pipe(self, user_message, model_id, messages, body):
        yield f"{model_id} {user_message} {self.chat} {body['user']['role']} hid"
        yield "den"

    async def outlet(self, body, user):
        answer = body["messages"][-1]
        answer["content"] = answer["content"].replace("hidden", "***")
        return body
`;

  test('offers the models that it found at its start, between its own inlet and outlet', async () => {
    const pipe = await penstock.installPipe(MANIFOLD, { id: 'lab' });
    const { data } = await penstock.admin.get('/v1/models');
    expect(data).toContainEqual(expect.objectContaining({ id: 'lab.v1.5', name: 'Lab: Small' }));

    const fields = { model: 'lab.v1.5', chat_id: 'local:1', stream: true };
    const answer = await penstock.admin.chat('Hi', fields);
    expect(answer).toMatchObject({ text: 'v1.5 Hi local:1 admin ***', finishReason: 'stop' });
    expect(JSON.stringify(answer.parts)).not.toContain('hid');

    await pipe.setPolicy({ outlet: 'after', memory_mb: 400 });
    expect((await penstock.admin.chat('Hi', fields)).text).toContain('hidden');
  });
});

test('an entry of an export file installs as it is, wrapped and with the marks of Windows', async () => {
  const source =
    '\uFEFF# A note\n\n"""\nTitle: Echo\nrequirements:\n- httpx\n"""\nclass Pipe:\n    def pipe(self, body):\n        return "echo"\n';
  const record = { id: 'Echo', name: 'Echo', content: source.replaceAll('\n', '\r\n'), meta: {} };

  const saved = await penstock.admin.post('/api/v1/functions/create', {
    id: 'a-b',
    function: record,
  });
  penstock.defer(() => penstock.admin.delete('/api/v1/functions/id/echo/delete'));

  expect(saved).toMatchObject({ id: 'echo', type: 'pipe' });
  expect(saved.meta.manifest).toEqual({ title: 'Echo', requirements: '- httpx' });
});

test("a Pipeline's on_shutdown runs when a new version takes its place", async () => {
  const source = (word: string) => `
class Pipeline:
    async def on_shutdown(self): print("closing ${word}")
    def pipe(self, user_message, model_id, messages, body): return "${word}"
`;
  const pipe = await penstock.installPipe(source('old'));
  await penstock.admin.chat('Hi', { model: pipe.id });
  await pipe.update(source('new'));
  expect((await penstock.admin.chat('Hi', { model: pipe.id })).text).toBe('new');
  await expect
    .poll(async () => (await penstock.admin.get(`${pipe.path}/logs`)).items)
    .toMatchObject([{ text: 'closing old' }]);
});
