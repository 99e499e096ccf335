import { CONVERSATION, HostProcess, METADATA, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

const host = await HostProcess.load(python`
  import asyncio

  STATUS = {"type": "status", "data": {"done": True}}

  class Tools:
      async def everything(self, __user__, __id__, __metadata__, __model__, __messages__, __files__,
                           __features__, __chat_id__, __message_id__, __session_id__, __body__,
                           __oauth_token__, __task__, __unknown__="default"):
          return {name.strip("_"): value for name, value in locals().items() if name != "self"}

      async def request(self, __request__):
          r = __request__
          return dict(url=r.url, team=r.headers["X-Team"], ip=r.client.host, body=await r.json())

      async def by_await(self, __event_emitter__):
          await __event_emitter__(STATUS)

      def by_run(self, __event_emitter__):
          asyncio.run(__event_emitter__(STATUS))

      def by_task(self, __event_emitter__):
          asyncio.create_task(__event_emitter__(STATUS))

      def by_future(self, __event_emitter__):
          asyncio.ensure_future(__event_emitter__(STATUS))

      def by_loop(self, __event_emitter__):
          asyncio.get_event_loop().create_task(__event_emitter__(STATUS))
`);

test('an entry point receives each parameter that it names', async () => {
  expect(await host.turn().toolJson('everything')).toEqual({
    ...METADATA,
    user: { id: 'ana' },
    id: 'subject',
    metadata: METADATA,
    model: { id: 'm' },
    messages: CONVERSATION.messages,
    body: CONVERSATION,
    oauth_token: null,
    task: null,
    unknown: 'default',
  });
});

test('__request__ is a Starlette request', async () => {
  expect(await host.turn().toolJson('request')).toEqual({
    url: 'http://chat.test/v1?q=1',
    team: 'red',
    ip: '::1',
    body: CONVERSATION,
  });
});

test.each(['by_await', 'by_run', 'by_task', 'by_future', 'by_loop'])(
  'an event emitted %s arrives before the result',
  async (name) => {
    const turn = host.turn();
    await turn.tool(name);
    expect(turn.events).toEqual([{ type: 'status', data: { done: true } }]);
  },
);
