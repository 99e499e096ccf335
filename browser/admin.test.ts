import { text } from 'node:stream/consumers';

import { callTools, McpStandIn, MODEL, MODEL_KEY, say } from '@penstock/testing/standalone';
import type { Page } from '@playwright/test';

import { ask, lastAnswer } from './chat.fixture.ts';
import { expect, expectAccessible, test } from './console.fixture.ts';

const MARKUP = '<img src=x onerror="document.title=1">';
const GAUGE = `
class Tools:
    def read_gauge(self, station: str) -> str:
        """Reads a gauge."""
        if station == "dry":
            raise ValueError("no water")
        return "12"
`;

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const follow = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).click();
const row = (page: Page, hasText: string) => page.getByRole('row').filter({ hasText });

async function submit(page: Page, name = 'Save') {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
}

async function choose(page: Page, rowText: string, name: string) {
  await row(page, rowText).getByRole('button', { name: 'Actions' }).click();
  await page.getByRole('menuitem', { name }).click();
}

test('an administrator with no connection is led to add one, and adds a tool server', async ({
  page,
  open,
  penstock,
}) => {
  const { admin, model } = penstock;
  const wiki = await McpStandIn.start({ search: () => 'found' });
  penstock.defer(() => wiki.http.close());
  penstock.defer(() => admin.post('/api/v1/configs/tool_servers', { TOOL_SERVER_CONNECTIONS: [] }));
  const connect = (urls: string[]) =>
    admin.post('/openai/config/update', {
      OPENAI_API_BASE_URLS: urls,
      OPENAI_API_KEYS: urls.map(() => MODEL_KEY),
      OPENAI_API_CONFIGS: {},
    });
  penstock.defer(() => connect([model.url]));
  await connect([]);

  await open(admin);
  await follow(page, 'Connect a model provider');
  await press(page, 'Add connection');
  await page.getByLabel('URL').fill(model.url);
  await page.getByLabel('API key').fill(MODEL_KEY);
  await expectAccessible(page);
  await submit(page);
  await expect(row(page, model.url)).toContainText('Ready');

  await choose(page, model.url, 'Edit');
  await page.getByText('Advanced').click();
  await page.getByLabel('Prefix').fill('lab');
  await submit(page);
  await expectAccessible(page);

  await follow(page, 'Tool servers');
  await press(page, 'Add server');
  await page.getByLabel('ID', { exact: true }).fill('wiki');
  await page.getByLabel('URL').fill(wiki.url);
  await press(page, 'Test');
  await expect(page.getByRole('list', { name: 'Tools' })).toContainText('wiki_search');
  await expectAccessible(page);
  await submit(page);
  await expect(row(page, 'wiki')).toContainText('Ready');
  await row(page, 'wiki').getByRole('switch').click();
  await expect(row(page, 'wiki')).toContainText('Off');

  await follow(page, 'Chat');
  await expect(page.getByRole('main')).toContainText(`lab.${MODEL}`);
  model.script(say('Connected.'), say('{"title": "Hello"}'));
  await ask(page, 'Hello');
  await expect(lastAnswer(page)).toContainText('Connected.');
  await expect(page.getByRole('link', { name: 'Hello' })).toBeVisible();
  expect(model.requests[0]!.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
});

test('a user is added, joins a group, makes a key and loses it; their name stays text', async ({
  page,
  open,
  penstock,
}) => {
  const account = { email: 'new@example.com', password: 'a first password' };
  await open(penstock.admin, '/admin/users');
  await press(page, 'Add user');
  await page.getByLabel('Name').fill(MARKUP);
  await page.getByLabel('E-mail address').fill(account.email);
  await page.getByLabel('Password').fill(account.password);
  await submit(page);
  await expect(row(page, account.email)).toContainText(MARKUP);
  await expect(page.getByRole('main').locator('img')).toHaveCount(0);
  await expectAccessible(page);

  await follow(page, 'Groups');
  await press(page, 'New group');
  await page.getByLabel('Name').fill('Operators');
  await submit(page);
  await follow(page, 'Operators');
  await press(page, 'Add member');
  await page.getByRole('option', { name: account.email }).click();
  await expect(row(page, account.email)).toContainText(MARKUP);
  await expectAccessible(page);

  await open(await penstock.signIn(account), '/account');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(MARKUP);
  await press(page, 'Change password');
  await page.getByLabel('Current password').fill(account.password);
  for (const field of await page.getByLabel('New password').all()) await field.fill('a second one');
  await submit(page);
  await penstock.signIn({ ...account, password: 'a second one' });
  await press(page, 'New key');
  await page.getByLabel('Name').fill('Night script');
  await expectAccessible(page);
  await press(page, 'Create');
  const key = penstock.withToken(
    await page.getByRole('textbox', { name: 'Your new key' }).inputValue(),
  );
  expect((await key.request('GET', '/v1/models')).status).toBe(200);

  await open(penstock.admin, '/admin/users');
  await choose(page, account.email, 'API keys');
  await row(page, 'Night script').getByRole('button', { name: 'Revoke' }).click();
  await submit(page, 'Revoke');
  expect((await key.request('GET', '/v1/models')).status).toBe(401);
});

test("a tool's calls are charted, and an auditor finds the one that failed", async ({
  page,
  open,
  penstock,
}) => {
  await penstock.installTool(GAUGE, { id: 'gauge' });
  const calls = ['north', 'dry'].map((station) => ({ name: 'read_gauge', arguments: { station } }));
  penstock.model.script(callTools(...calls), say('Done'));
  const turn = await penstock.admin.chat('Levels?', { tool_ids: ['gauge'] });

  await open(penstock.admin, '/admin');
  await expect(row(page, 'gauge')).toContainText('50%');
  await expect(page.getByRole('figure').first()).toContainText('Calls');
  await expectAccessible(page);
  await follow(page, 'Inventory');
  await expect(row(page, 'gauge')).toContainText('Active');
  await expectAccessible(page);
  await follow(page, 'Workers');
  await expect(page.getByRole('table', { name: 'default' })).toContainText('Ready');

  await open(await penstock.addUser({ role: 'auditor' }));
  await expect(page.getByRole('navigation').getByRole('link', { name: 'Users' })).toHaveCount(0);
  await page.getByLabel('Plugin').fill('gauge');
  await page.getByLabel('Outcome').selectOption('Failed');
  await press(page, 'Apply');
  await expect(page).toHaveURL('/admin/audit?plugin_id=gauge&outcome=failure');
  await expect(page.getByRole('row')).toHaveCount(2);
  await press(page, 'Verify the chain');
  await expect(page.getByText('The chain is intact')).toBeVisible();
  await expectAccessible(page);

  const download = page.waitForEvent('download');
  await press(page, 'Export');
  await page.getByRole('menuitem', { name: 'JSON Lines' }).click();
  const exported = JSON.parse(await text(await (await download).createReadStream()));
  expect(exported).toMatchObject({ hook: 'read_gauge', turn_id: turn.id });

  await press(page, 'tool.run');
  await expect(page.getByRole('dialog')).toContainText('no water');
  await expectAccessible(page);
  await follow(page, 'Open the turn');
  await expect(page).toHaveURL(`/turns/${turn.id}`);
});
