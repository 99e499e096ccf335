import { expect, expectAccessible, test } from './console.fixture.ts';

test('a visitor signs in, lands where they were going, and signs out', async ({
  page,
  penstock,
}) => {
  const { email, password } = await penstock.addUser({ name: '<b>Ana</b>' });
  await page.goto('/account?from=link');
  await page.getByLabel('E-mail address').fill(email);
  await page.getByLabel('Password').fill('a wrong one');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('password');
  await expectAccessible(page);

  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL('/account?from=link');
  await page.getByRole('button', { name: '<b>Ana</b>' }).click();
  await page.getByRole('menuitemradio', { name: 'Português (Brasil)' }).click();
  await expect(page.locator('html')).toHaveAttribute('lang', 'pt-BR');

  await page.getByRole('button', { name: '<b>Ana</b>' }).click();
  await page.getByRole('menuitem', { name: 'Sair' }).click();
  await expect(page.getByRole('heading', { name: 'Entrar' })).toBeVisible();
  expect((await page.request.get('/api/v1/auths')).status()).toBe(401);
});
