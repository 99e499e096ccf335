import { readFile } from 'node:fs/promises';

import { callTools, say } from '@penstock/testing/standalone';

import { ask, lastAnswer } from './chat.fixture.ts';
import { expect, expectAccessible, test } from './console.fixture.ts';
import {
  button,
  confirm,
  editorOf,
  GAUGE,
  MARKUP,
  MASK,
  openTab,
  pipeSaying,
  tryIt,
  write,
} from './workspace.fixture.ts';

test('an administrator writes, configures and uses a tool, whose markup stays inert', async ({
  page,
  open,
  penstock,
}) => {
  test.slow();
  penstock.defer(() => penstock.admin.request('DELETE', '/api/v1/tools/id/river_gauge/delete'));
  const { host } = penstock.witness;
  const main = page.getByRole('main');
  const useTool = (...answers: string[]) =>
    penstock.model.script(callTools({ name: 'level' }), ...answers.map((one) => say(one)));
  const toolResults = () =>
    penstock.model.requests
      .flatMap(({ body }) => body.messages as { role: string; content: string }[])
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => content);

  await open(penstock.admin, '/workspace/tools');
  await page.getByRole('link', { name: 'New tool' }).click();
  await expect(editorOf(page)).toContainText('Greet someone by name.');
  await page.getByLabel('Name').fill('River gauge');
  await write(page, 'class Tools:\n    pass\nmissing()\n');
  await button(page, 'Create').click();
  const findings = page.getByRole('list', { name: 'Findings' });
  await expect(findings).toContainText(/Line 3.*missing/);
  await write(page, GAUGE);
  await expect(findings).toContainText('Line 20');
  await expectAccessible(page);
  await page.keyboard.press('ControlOrMeta+s');
  await expect(page).toHaveURL('/workspace/tools/river_gauge');

  await openTab(page, 'Valves');
  await expect(page.getByLabel('Address', { exact: true })).toHaveAccessibleDescription(MARKUP);
  await page.getByLabel('Address', { exact: true }).fill(`http://${host}/level`);
  const key = page.getByLabel('API key', { exact: true });
  await key.fill('hunter2-hunter2');
  await button(page, 'Save').click();
  await expect(key).toHaveAttribute('placeholder', /Stored/);
  await page.getByLabel('Unit', { exact: true }).selectOption({ label: MARKUP });
  await button(page, 'Save').click();
  await expect
    .poll(() => penstock.admin.get('/api/v1/tools/id/river_gauge/valves'))
    .toMatchObject({ unit: 'ft' });
  await expectAccessible(page);

  await openTab(page, 'Code');
  useTool('No reading.');
  await tryIt(page, 'How high?');
  await button(page, `Grant ${host}`).click();
  await expect(button(page, `Grant ${host}`)).toBeHidden();
  useTool('Two hundred feet.');
  await tryIt(page, 'And now?');
  await expect(main).toContainText('Two hundred feet.');
  expect(toolResults()).toEqual([expect.stringContaining('denied'), '200 ft, key of 15']);
  await expectAccessible(page);

  await openTab(page, 'Logs');
  await expect(page.getByRole('log')).toContainText(MARKUP);
  await expectAccessible(page);
  await openTab(page, 'Policy');
  await expect(button(page, `Revoke ${host}`)).toBeVisible();
  await page.getByLabel('Timeout, in seconds').fill('45');
  await button(page, 'Save').click();
  await expect
    .poll(() => penstock.admin.get('/api/v1/tools/id/river_gauge/policy'))
    .toMatchObject({ timeout_seconds: 45, egress: [host] });
  await expectAccessible(page);

  const user = await penstock.addUser({ name: `Rui ${MARKUP}` });
  await penstock.addPreset();
  await button(page, 'Share').click();
  await button(page, 'Add people or groups').click();
  await page.locator('[cmdk-input]').fill('Rui <');
  await page.getByRole('option', { name: user.email }).click();
  await expect(page.getByLabel(`Access for Rui ${MARKUP}`)).toHaveValue('read');
  await expectAccessible(page);
  await confirm(page, 'Save');
  await page.getByRole('link', { name: 'Tools' }).click();
  await expect(page.getByRole('row', { name: 'River gauge' })).toContainText(MARKUP);
  await expect(main.locator('img')).toHaveCount(0);
  await expectAccessible(page);

  await open(user);
  await page.getByRole('button', { name: 'Tools' }).click();
  await page.getByRole('switch', { name: 'River gauge' }).click();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'Tools' })).toBeFocused();
  useTool('Still two hundred.', '{"title": "Gauge"}');
  await ask(page, 'How high?');
  await expect(lastAnswer(page)).toContainText('Still two hundred.');
  expect(toolResults().slice(2)).toEqual(['200 ft, key of 15']);
});

test('an author submits and tries code, and an administrator reviews, rolls back and kills it', async ({
  page,
  open,
  penstock,
}) => {
  const [author, pipe] = await Promise.all([
    penstock.addUser({ role: 'author' }),
    penstock.installPipe(pipeSaying('"First"')),
  ]);
  await penstock.admin.post(`${pipe.path}/owner`, { user_id: author.id });
  const home = `/workspace/functions/${pipe.id}`;
  const main = page.getByRole('main');
  const liveAnswer = async () => (await penstock.admin.chat('Hi', { model: pipe.id })).text;

  await open(author, home);
  await write(page, pipeSaying('eval("6 * 7").__str__()'));
  await openTab(page, 'Versions');
  await confirm(page, 'Cancel');
  await button(page, 'Submit for review').click();
  await expect(main).toContainText('Runs your pending version');
  await tryIt(page, 'Hi');
  await expect(main.getByText('42', { exact: true })).toBeVisible();
  expect(await liveAnswer()).toBe('First');

  await open(penstock.admin, home);
  await page.getByRole('link', { name: 'Open it' }).click();
  await expect(main.getByRole('deletion')).toContainText('First');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('Line 6');
  await expectAccessible(page);
  await button(page, 'Reject').click();
  await page.getByLabel('Reason').fill(`No eval. ${MARKUP}`);
  await confirm(page, 'Reject');
  await expect(main).toContainText(`No eval. ${MARKUP}`);

  const content = pipeSaying('"Second"', 'memory_mb: 600\ngrants: user_data');
  const { pending_version_id: version } = await author.post(`${pipe.path}/update`, { content });
  await page.goto(`${home}/versions/${version}`);
  await button(page, 'Approve').click();
  await page.getByLabel('memory_mb: 600').check();
  await expectAccessible(page);
  await confirm(page, 'Approve');
  expect(await liveAnswer()).toBe('Second');
  expect(await penstock.admin.get(`${pipe.path}/policy`)).toMatchObject({
    memory_mb: 600,
    grants: [],
  });

  await openTab(page, 'Versions');
  await page.getByRole('row', { name: 'Replaced' }).getByRole('link').click();
  await button(page, 'Roll back to this').click();
  await confirm(page, 'Roll back to this');
  await expect.poll(liveAnswer).toBe('First');

  await button(page, 'Actions').click();
  await page.getByRole('menuitem', { name: 'Kill' }).click();
  await confirm(page, 'Kill');
  await expect(page.getByRole('switch')).toBeDisabled();
  await expect(liveAnswer()).rejects.toThrow(pipe.id);
  await button(page, 'Revive').click();
  await page.getByRole('switch').click();
  await expect(page.getByRole('switch')).toBeChecked();
});

test('a filter is imported, switched on and exported, and a preset gets it and a knowledge base', async ({
  page,
  open,
  penstock,
}) => {
  const filter = '/api/v1/functions/id/checker';
  penstock.defer(() => penstock.admin.request('DELETE', `${filter}/delete`));
  penstock.defer(() =>
    penstock.admin.request('POST', '/api/v1/models/model/delete', { id: 'guide' }),
  );
  const choose = (name: string, text: string) =>
    page
      .locator('input[type=file]')
      .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

  await open(penstock.admin, '/workspace/functions');
  const entries = [
    { function: { id: 'checker', name: 'Checker', content: MASK } },
    { id: 'broken', content: 'class Filter(' },
  ];
  await choose('export.json', JSON.stringify(entries));
  await button(page, 'Import 2 plugins').click();
  await expect(page.getByRole('dialog')).toContainText(/Imported.*failed to load.*Some could not/);
  await confirm(page, 'Cancel');

  await page.getByRole('switch', { name: 'Checker' }).click();
  await page.getByLabel('Run after the stream').check();
  await page.getByLabel('Yes, and it starts on').check();
  await expectAccessible(page);
  await confirm(page, 'Switch on');
  await expect(page.getByRole('switch', { name: 'Checker' })).toBeChecked();
  expect(await penstock.admin.get(`${filter}/policy`)).toMatchObject({
    outlet: 'after',
    activation: 'default_on',
  });
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Export all').click(),
  ]);
  expect(JSON.parse(await readFile(await download.path(), 'utf8'))).toContainEqual(
    expect.objectContaining({ id: 'checker', content: MASK, is_global: false }),
  );

  await page.getByRole('link', { name: 'Knowledge' }).click();
  await button(page, 'New knowledge base').click();
  await page.getByLabel('Name').fill('Handbook');
  await confirm(page, 'Create');
  await expect(page.getByRole('heading', { name: 'Handbook' })).toBeVisible();
  const base = page.url().split('/').at(-1)!;
  penstock.defer(() => penstock.admin.delete(`/api/v1/knowledge/${base}/delete`));
  await choose('gates.txt', 'The spillway opens at dawn.');
  await expect(page.getByRole('row', { name: 'gates.txt' })).toContainText('Ready');
  await page.getByLabel('Question').fill('spillway');
  await button(page, 'Search').click();
  await expect(page.getByRole('figure')).toContainText('opens at dawn');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Models' }).click();
  await button(page, 'New preset').click();
  await page.getByLabel('Name').fill('Guide');
  await page.getByLabel('ID', { exact: true }).fill('guide');
  await page.getByLabel('System prompt').fill('Speak of water.');
  for (const [list, name] of [
    ['Filters', 'Checker'],
    ['Knowledge', 'Handbook'],
  ]) {
    await button(page, `Add to ${list}`).click();
    await page.getByRole('option', { name }).click();
  }
  await expectAccessible(page);
  await confirm(page, 'Save');
  await expect(page.getByRole('switch', { name: 'Guide' })).toBeChecked();

  penstock.model.script(say('At dawn.'));
  expect((await penstock.admin.chat('When?', { model: 'guide', stream: true })).text).toBe(
    'At dawn. (checked)',
  );
  expect(JSON.stringify(penstock.model.requests.at(-1)!.body)).toMatch(
    /Speak of water.*query_knowledge_files/,
  );
});
