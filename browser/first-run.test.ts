import { say } from '@penstock/testing/standalone';

import { ask, lastAnswer } from './chat.fixture.ts';
import { expect, expectAccessible, test } from './console.fixture.ts';

test.use({ settings: { PENSTOCK_ADMIN_EMAIL: '', PENSTOCK_ADMIN_PASSWORD: '' } });

test('the printed link leads to a first answer, with under 350 KB of script', async ({
  page,
  penstock,
}) => {
  const sizes = new Map<string, number>();
  page.on('response', (response) => {
    // The highlighter is fetched later, and only for an answer with code.
    if (response.request().resourceType() !== 'script' || response.url().includes('highlight'))
      return;
    sizes.set(response.url(), Number(response.headers()['content-length']));
  });

  await page.goto(/\/setup\?token=\S+/.exec(penstock.logs())![0]);
  await page.getByLabel('Name').fill('<img src=x onerror=alert(1)>');
  await page.getByLabel('E-mail address').fill('first@example.com');
  await page.getByLabel('Password').fill('a first long password');
  await expectAccessible(page);
  await page.getByLabel('Password').press('Enter');
  await expect(page.getByRole('heading')).toHaveText('Hello, <img src=x onerror=alert(1)>');
  await expectAccessible(page);

  penstock.model.script(
    say('**Water**, ', 'mostly.\n\n```python\nreturn 1\n```'),
    say('{"title": "About penstocks"}'),
  );
  await ask(page, 'What is in a penstock?');
  await expect(lastAnswer(page).locator('strong')).toHaveText('Water');
  await expect(lastAnswer(page).locator('.hljs-keyword')).toHaveText('return');
  await expect(page.getByRole('link', { name: 'About penstocks' })).toBeVisible();
  await expectAccessible(page);

  expect([...sizes.values()].reduce((sum, size) => sum + size)).toBeLessThan(350_000);
});
