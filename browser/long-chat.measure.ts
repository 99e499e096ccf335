// Prints how smoothly a chat of 500 messages scrolls and streams: `npm run bench:console`.
import { loadavg } from 'node:os';

import { pause, say } from '@penstock/testing/standalone';
import type { Page } from '@playwright/test';

import { ask, longChat } from './chat.fixture.ts';
import { expect, test } from './console.fixture.ts';

const WATCH = `{
  const seen = (window.seen = { frames: [], longTasks: [] });
  const note = (list) => seen.longTasks.push(...list.getEntries().map(({ duration }) => duration));
  new PerformanceObserver(note).observe({ type: 'longtask' });
  const after = (before) => (now) => {
    if (before) seen.frames.push(now - before);
    if (window.seen === seen) requestAnimationFrame(after(now));
  };
  requestAnimationFrame(after());
}`;
const SCROLL = `(async () => {
  for (let frame = 0; frame < 600; frame++) {
    document.querySelector('[role=log]').scrollTop -= 60;
    await new Promise(requestAnimationFrame);
  }
})()`;
const ANSWERED = `document.querySelector('[role=log]').textContent.includes('The end.')`;

async function measure(page: Page, work: () => Promise<unknown>): Promise<object> {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.evaluate(WATCH);
  await work();
  const { metrics } = await devTools.send('Performance.getMetrics');
  const { frames, longTasks } = await page.evaluate<Record<string, number[]>>('seen');
  const sorted = frames!.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor((sorted.length - 1) * share)]!.toFixed(1);
  const cpuMs = metrics.find(({ name }) => name === 'TaskDuration')!.value * 1000;
  return {
    frames: sorted.length,
    'p50 ms': at(0.5),
    'p95 ms': at(0.95),
    'p99 ms': at(0.99),
    'long tasks': longTasks!.length,
    'longest ms': Math.max(0, ...longTasks!),
    'CPU ms a frame': (cpuMs / sorted.length).toFixed(1),
    load: loadavg()[0]!.toFixed(1),
  };
}

test('a chat of 500 messages', async ({ page, open, penstock }) => {
  test.slow();
  const chat = longChat(500);
  await open(penstock.admin, `/c/${await penstock.admin.newChat(chat)}`);
  await expect(page.locator('.hljs-keyword').first()).toBeAttached();

  const answer = chat.messages.slice(0, 24).map(({ content }) => content);
  const pieces = answer.join('\n\n').match(/.{1,12}/gs)!;
  penstock.model.script(say(...pieces.flatMap((piece) => [piece, pause(15)]), '\n\nThe end.'));
  console.table({
    idle: await measure(page, () => page.waitForTimeout(3000)),
    scrolling: await measure(page, () => page.evaluate(SCROLL)),
    streaming: await measure(page, async () => {
      await ask(page, 'Go on');
      await expect.poll(() => page.evaluate(ANSWERED), { timeout: 100_000 }).toBe(true);
    }),
  });
});
