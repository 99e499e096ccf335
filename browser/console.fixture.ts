import { AxeBuilder } from '@axe-core/playwright';
import { shippedPath } from '@penstock/settings';
import { type Client, emptyDatabase, Penstock } from '@penstock/testing/standalone';
import { test as base, expect, type Page } from '@playwright/test';

export { expect };

interface PerTest {
  /** Opens a path of the console as this user. */
  open: (user: Client, path?: string) => Promise<void>;
}

interface PerWorker {
  /** A file that sets these with `test.use` gets a server of its own. */
  settings: Record<string, string>;
  penstock: Penstock;
}

export const test = base.extend<PerTest, PerWorker>({
  settings: [{}, { option: true, scope: 'worker' }],

  penstock: [
    async ({ settings }, use) => {
      const entry = shippedPath('dist', 'cli', 'main.js');
      const template = await emptyDatabase();
      const penstock = new Penstock({ topology: 'embedded', entry, template, settings });
      await penstock.open();
      await use(penstock);
      await penstock.close();
    },
    { scope: 'worker', timeout: 180_000 },
  ],

  /** Every test fails on an uncaught error, or a request to another origin. */
  page: async ({ page, penstock }, use) => {
    const tidyUp = penstock.beginScope();
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(String(error)));
    await page.route(
      ({ origin }) => origin !== penstock.anonymous.url,
      (route) => {
        faults.push(`A request to ${route.request().url()}`);
        return route.abort();
      },
    );
    await use(page);
    await tidyUp();
    expect(faults).toEqual([]);
  },

  baseURL: ({ penstock }, use) => use(penstock.anonymous.url),

  open: ({ page }, use) =>
    use(async ({ token, url }, path = '/') => {
      await page.context().addCookies([{ name: 'penstock_session', value: token, url }]);
      await page.goto(path);
    }),
});

/** Runs axe on the page as it is. */
export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect(serious).toEqual([]);
}
