import { callTools, gate, hang, McpStandIn, say } from '@penstock/testing/standalone';

import { ask, lastAnswer, longChat } from './chat.fixture.ts';
import { expect, expectAccessible, test } from './console.fixture.ts';

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const TITLE = say('{"title": "Gates"}');

const GATES = `
from pydantic import BaseModel

class Tools:
    class UserValves(BaseModel):
        station: str = "north"

    async def open_gate(self, gate: int, __user__, __event_call__, __event_emitter__) -> str:
        """Opens a gate."""
        await __event_emitter__({"type": "status", "data": {"description": '${MARKUP}', "done": True}})
        question = {"title": f"Open gate {gate}?", "message": '${MARKUP}'}
        if not await __event_call__({"type": "confirmation", "data": question}):
            return "left shut"
        return f"opened at {__user__['valves'].station}"
`;

const SIGN = `
"""
icon_url: data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>
"""
PAGE = """<p id="out"></p><script>
addEventListener('securitypolicyviolation', (event) => out.append(', no ' + event.effectiveDirective));
out.append('origin ' + origin);
fetch('/api/v1/auths').catch(() => {});
</script>"""

class Action:
    async def action(self, body, __event_call__, __event_emitter__):
        name = await __event_call__({"type": "input", "data": {"title": "Sign as"}})
        origin = await __event_call__({"type": "execute", "data": {"code": "return self.origin"}})
        await __event_emitter__({"type": "notification", "data": {"content": '${MARKUP}'}})
        await __event_emitter__({"type": "embeds", "data": {"embeds": [PAGE]}})
        body["messages"][-1]["content"] += f" Signed by {name} from origin {origin}."
        return body
`;

const MASK = `
class Filter:
    toggle = True

    def inlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("4111", "CARD")
        return body

    def outlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("hunter2", "HIDDEN")
        return body
`;

test('a user stops, regenerates, edits, reloads mid-answer, and finds the chat again', async ({
  page,
  open,
  penstock,
}) => {
  const [user, middle] = [await penstock.addUser(), gate()];
  await penstock.addPreset();
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  await open(user);

  // Before the model's first word, and then after it.
  penstock.model.script(say(hang), say({ reasoning_content: 'Hm.' }, 'Half of', hang));
  await page.locator('input[type=file]').setInputFiles({
    name: 'log.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('Gate 3 leaks'),
  });
  await ask(page, 'First question');
  await expect.poll(() => penstock.model.requests.length).toBe(1);
  expect(JSON.stringify(penstock.model.requests[0]!.body)).toContain('Gate 3 leaks');
  await button('Stop').click();
  await expect(lastAnswer(page)).toContainText('Stopped');
  await button('Regenerate').click();
  await expect(lastAnswer(page)).toContainText('Half of');
  await button('Stop').click();
  await expect(lastAnswer(page)).toContainText(/Reasoning.*Half of.*Stopped.*2\/2/);

  penstock.model.script(say('Before, ', middle, 'and after.'));
  await button('Edit').click();
  await page.getByLabel('Edit your message').fill('Second question');
  await page.getByLabel('Edit your message').press('Enter');
  await expect(lastAnswer(page)).toContainText('Before,');
  await page.reload();
  await expect(lastAnswer(page)).toContainText('Before,');
  middle.open();
  await expect(lastAnswer(page).getByText('Before, and after.', { exact: true })).toBeVisible();
  expect(JSON.stringify(penstock.model.requests[2]!.body)).not.toContain('First question');

  const shown = page.waitForResponse(/\/show$/);
  await button('Previous version').click();
  await shown;
  await page.reload();
  await expect(page.getByRole('log')).toContainText(/log.txt.*First question.*1\/2.*Half of/);

  await user.post('/api/v1/chats/import', {
    chats: Array.from({ length: 60 }, (_, at) => ({ chat: { title: `Other ${at}` } })),
  });
  await page.reload();
  const chats = page.getByRole('list', { name: 'Chats' }).getByRole('link');
  await expect(chats).toHaveCount(60);
  await button('Show more').click();
  await expect(chats).toHaveCount(61);
  await page.getByLabel('Search chats').fill('and AFTER');
  await expect(chats).toHaveText(['First question']);
  await button('Actions for First question').click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByLabel('Title').fill(MARKUP);
  await page.getByLabel('Title').press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(MARKUP);
  await expect(button(`Actions for ${MARKUP}`)).toBeFocused();
  await button(`Actions for ${MARKUP}`).click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button('Delete').click();
  await expect(page).toHaveURL('/');
  await expect(page.getByText('Nothing matches')).toBeVisible();
});

test('a tool asks before it acts, an action edits an answer, and their markup stays inert', async ({
  page,
  open,
  penstock,
}) => {
  await Promise.all([
    penstock.installTool(GATES, { name: 'Gates' }),
    penstock.installFunction(SIGN, { name: 'Sign', policy: { grants: ['browser_script'] } }),
  ]);
  const dialog = page.getByRole('dialog');
  const toolResult = () =>
    (penstock.model.requests.at(-1)!.body.messages as { content: string }[]).at(-1)!.content;
  await open(penstock.admin);
  await page.getByRole('button', { name: 'Tools' }).click();
  await page.getByRole('switch', { name: 'Gates' }).click();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Your settings for Gates' }).click();
  await dialog.getByRole('textbox', { name: 'Station' }).fill('south');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expect(dialog).toBeHidden();

  const pixel = `${penstock.model.url}/pixel.png?leak=1`;
  const hostile = `${MARKUP}\n\n![Chart](${pixel}) ![Own](/api/v1/auths) [Run](javascript:alert(1))`;
  penstock.model.script(
    callTools({ name: 'open_gate', arguments: { gate: 3 } }),
    say(hostile),
    TITLE,
  );
  await ask(page, 'Open gate 3');
  await expect(dialog).toContainText(`Open gate 3?${MARKUP}`);
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Confirm' }).click();
  await expect(lastAnswer(page).getByRole('button', { name: 'Regenerate' })).toBeEnabled();
  await lastAnswer(page).locator('summary', { hasText: 'open_gate' }).click();
  await expect(lastAnswer(page)).toContainText(/"gate": 3.*opened at south/s);
  await expect(lastAnswer(page).getByRole('status')).toHaveText(MARKUP);
  await expect(lastAnswer(page).getByRole('link', { name: /^Chart/ })).toHaveAttribute(
    'href',
    pixel,
  );
  await expect(lastAnswer(page).locator('.markdown')).toContainText(MARKUP);
  await expect(
    page.locator('.markdown :is(img, script, a[href^=javascript]), main img[onerror]'),
  ).toHaveCount(0);
  await expect(page).toHaveTitle('Gates · Penstock');

  penstock.model.script(
    callTools({ name: 'open_gate', arguments: { gate: 4 } }),
    say('As you wish.'),
  );
  await ask(page, 'And gate 4');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await expect(lastAnswer(page)).toContainText('As you wish.');
  expect(toolResult()).toBe('left shut');

  const sign = lastAnswer(page).getByRole('button', { name: 'Sign' });
  await expect(sign.locator('img')).toHaveJSProperty('naturalWidth', 9);
  await sign.click();
  await dialog.getByRole('textbox').fill('Ana');
  await dialog.getByRole('textbox').press('Enter');
  await expect(page.getByRole('region', { name: /Notifications/ })).toContainText(MARKUP);
  await expect(lastAnswer(page)).toContainText('As you wish. Signed by Ana from origin null.');
  await expect(lastAnswer(page).frameLocator('iframe').locator('p')).toHaveText(
    'origin null, no connect-src',
  );
  await expectAccessible(page);

  await lastAnswer(page).getByRole('link', { name: 'Inspect this turn' }).click();
  const steps = page.getByRole('list', { name: 'Timeline' }).getByRole('listitem');
  await expect(steps).toContainText([
    'Model call',
    'open_gate',
    'Question to',
    'reply',
    'Model call',
  ]);
  await expectAccessible(page);
});

test('a tool server asks for a form, beside a built-in tool and a knowledge base', async ({
  page,
  open,
  penstock,
}) => {
  const { admin, model } = penstock;
  const requestedSchema = {
    type: 'object',
    properties: { crew: { type: 'integer', title: 'Crew' } },
  };
  const server = await McpStandIn.start({
    book: async (call) =>
      JSON.stringify(
        await call.ask('elicitation/create', { message: 'How many?', requestedSchema }),
      ),
  });
  const connect = (...servers: object[]) =>
    admin.post('/api/v1/configs/tool_servers', { TOOL_SERVER_CONNECTIONS: servers });
  penstock.defer(() => connect().then(() => server.http.close()));
  await connect({ type: 'mcp', url: server.url, info: { id: 'rota', name: 'Rota' } });
  await admin.post('/api/v1/knowledge/create', { name: 'Handbook', description: '' });

  await open(admin);
  await page.getByRole('button', { name: 'Tools' }).click();
  for (const name of ['Rota', 'Code interpreter']) await page.getByRole('switch', { name }).click();
  await page.getByRole('button', { name: 'Attach a knowledge base' }).click();
  await expect(page.getByRole('option', { name: 'Handbook' })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Enter');

  model.script(callTools({ name: 'rota_book', arguments: {} }), say('Booked.'), TITLE);
  await ask(page, 'Book a crew');
  await page.getByRole('dialog').getByLabel('Crew').fill('4');
  await page.getByRole('dialog').getByLabel('Crew').press('Enter');
  await expect(lastAnswer(page)).toContainText('Booked.');
  const { tools, messages } = model.requests[1]!.body;
  expect(JSON.stringify(tools)).toMatch(/"execute_code".*"query_knowledge_files"/);
  expect(messages.at(-1)!.content).toContain('"crew":4');
  await expect(page).toHaveTitle('Gates · Penstock');
});

test('a held answer names its filter, and the playground shows what that changed', async ({
  page,
  open,
  penstock,
}) => {
  await penstock.installFilter(MASK, { name: 'Secret mask' });
  const middle = gate();
  await open(penstock.admin);
  penstock.model.script(say('It is hunter2', middle), TITLE);
  await ask(page, 'The password?');
  await expect(lastAnswer(page)).toContainText('held until Secret mask has checked it');
  await expect(page.getByRole('log')).not.toContainText('hunter2');
  middle.open();
  await expect(lastAnswer(page)).toContainText('It is HIDDEN');
  await expect(page).toHaveTitle('Gates · Penstock');

  await page.getByRole('link', { name: 'Playground' }).click();
  await expect(page).toHaveTitle('Playground · Penstock');
  penstock.model.always(say('It is hunter2'));
  await ask(page, 'My card is 4111');
  await expect(page.locator('del')).toHaveText(['4111', 'hunter2']);
  await expect(page.locator('ins')).toHaveText(['CARD', 'HIDDEN']);
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Tools' }).click();
  await page.getByRole('switch', { name: 'Secret mask' }).click();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'Tools' })).toBeFocused();
  await ask(page, 'Again');
  await expect(page.getByRole('article').last()).toContainText(
    /It is hunter2.*Filter switched off/,
  );
});

test('a chat of 500 messages draws only those in view, and follows a new answer', async ({
  page,
  open,
  penstock,
}) => {
  await open(penstock.admin, `/c/${await penstock.admin.newChat(longChat(500))}`);
  await expect(page.getByText('Answer 499')).toBeInViewport();
  expect(await page.getByRole('article').count()).toBeLessThan(30);

  await page.getByRole('log').press('Home');
  await expect(page.getByText('Question 0')).toBeInViewport();
  penstock.model.script(say('A line.\n\n'.repeat(50), 'The end.'));
  await ask(page, 'Go on');
  await expect(page.getByText('The end.')).toBeInViewport();
  await expect(page.getByText('Choose a model')).toBeHidden();
});
