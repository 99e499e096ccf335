import type { Locator, Page } from '@playwright/test';

import { expect } from './console.fixture.ts';

export async function ask(page: Page, question: string): Promise<void> {
  const box = page.getByRole('textbox', { name: 'Message', exact: true });
  await box.fill(question);
  await expect(page.getByRole('button', { name: 'Send' })).toBeEnabled();
  await box.press('Enter');
}

export function lastAnswer(page: Page): Locator {
  return page.getByRole('article', { name: /^Answer from/ }).last();
}

/** Questions and answers by turns, each answer with prose, a list, and code or a table. */
export function longChat(length: number): { title: string; messages: { content: string }[] } {
  const code =
    '```python\ndef flow(head: float) -> float:\n    return 0.6 * (2 * 9.81 * head) ** 0.5\n```';
  const table = '| Gate | Flow |\n| --- | --- |\n| North | 12 |\n| South | 31 |';
  const prose =
    'Water enters at the **intake**, and gains speed on its way to the `turbine`. '.repeat(5);
  const messages = Array.from({ length }, (_, at) =>
    at % 2 === 0
      ? { role: 'user', content: `Question ${at}` }
      : {
          role: 'assistant',
          content: `Answer ${at}\n\n${prose}\n\n- One\n- Two\n\n${at % 4 === 1 ? code : table}`,
        },
  );
  return { title: 'A long chat', messages };
}
