import assert from 'node:assert/strict';

import { callTools, type Penstock, say } from '@penstock/testing/standalone';

import { openPenstock, pluginSource } from '../harness.ts';

const CONCURRENCY = 4;
/** Enough to keep three tool-runners busy, with few to spare for a bad choice among them. */
const CLIENTS = 16;
const WARM_UP_MS = 5000;
const MEASURED_MS = 20_000;
const AT_LEAST = 2.7;

/** Three tool-runners against one, for a tool that its `concurrency` holds back. */
export async function compareScaling(): Promise<void> {
  const extraWorkers = ['tool-runner' as const, 'tool-runner' as const];
  const penstock = await openPenstock({ topology: 'cluster', extraWorkers });
  try {
    const policy = { concurrency: CONCURRENCY };
    await penstock.installTool(pluginSource('wait'), { id: 'wait', policy });
    penstock.model.always(({ body }) => {
      const { role, content } = (body as { messages: Record<string, string>[] }).messages.at(-1)!;
      return role === 'tool' ? say(content!) : callTools({ name: 'wait', arguments: {} });
    });

    const three = await turnsPerSecond(penstock);
    await Promise.all([penstock.stop('tool-runner-2'), penstock.stop('tool-runner-3')]);
    const one = await turnsPerSecond(penstock);
    const ratio = (three / one).toFixed(2);
    console.log(`Turns a second: ${one} on one tool-runner, ${three} on three (× ${ratio})`);
    assert.ok(three / one >= AT_LEAST, `Three give less than ${AT_LEAST} times as much.`);
  } finally {
    await penstock.close();
  }
}

async function turnsPerSecond({ admin }: Penstock): Promise<number> {
  const start = performance.now() + WARM_UP_MS;
  const end = start + MEASURED_MS;
  let turns = 0;
  const keepAsking = async (): Promise<void> => {
    while (performance.now() < end) {
      assert.equal((await admin.chat('Wait', { tool_ids: ['wait'] })).text, 'waited');
      if (performance.now() > start && performance.now() < end) turns++;
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, keepAsking));
  return (turns / MEASURED_MS) * 1000;
}
