// What plugins cost when they are cold or idle, and what bad ones cost their neighbours.
import { setTimeout as sleep } from 'node:timers/promises';

import {
  callTools,
  type Penstock,
  type Plugin,
  say,
  type Topology,
} from '@penstock/testing/standalone';

import { cpuTimes, descendants, proportionalSetSizeMb } from './cpu.ts';
import { openPenstock, pluginSource } from './harness.ts';
import { median } from './statistics.ts';

const COLD_STARTS = 10;
const INSTALLED = 200;
const PHASE_MS = 8000;
const IDLE_MS = 10_000;
const BYSTANDERS = 4;

class Trial {
  constructor(private readonly penstock: Penstock) {
    // The question names the tool to call, and the answer is its result.
    penstock.model.always(({ body: { messages } }) => {
      penstock.model.requests.length = 0;
      const { role, content } = messages.at(-1) as { role: string; content: string };
      const given = content === 'double' ? { number: 21 } : {};
      return role === 'tool' ? say(content) : callTools({ name: content, arguments: given });
    });
  }

  /** Each plugin is measured as it joins the others, so the first has nobody to share pages with. */
  async coldAndIdle(): Promise<string[]> {
    const times: number[] = [];
    const sizes: number[] = [];
    const before = new Set(this.processes());
    const pluginSizes = (): number[] =>
      this.processes().flatMap((pid) => (before.has(pid) ? [] : proportionalSetSizeMb(pid)));
    for (let count = 0; count < COLD_STARTS; count++) {
      times.push(await this.timeTurn(await this.penstock.installTool(pluginSource('double'))));
      sizes.push(Math.max(...pluginSizes()));
    }
    return [
      `A cold plugin's turn: median ${median(times).toFixed(0)} ms, worst ${Math.max(...times).toFixed(0)} ms`,
      `An idle plugin's PSS: ${sizes[0]!.toFixed(1)} MB alone, ${sizes.at(-1)!.toFixed(1)} MB among ${COLD_STARTS}`,
    ];
  }

  async unusedPlugins(): Promise<string[]> {
    const before = await this.atRest();
    for (let count = 0; count < INSTALLED; count++) {
      await this.penstock.installTool(pluginSource('double'));
    }
    return [
      `At rest: ${before}`,
      `At rest, with ${INSTALLED} more installed: ${await this.atRest()}`,
    ];
  }

  async neighbours(): Promise<string[]> {
    const { penstock } = this;
    await penstock.installFilter(pluginSource('mask'));
    const [tool, sleeper, hoarder] = [
      await penstock.installTool(pluginSource('double')),
      await penstock.installTool(pluginSource('sleep')),
      await penstock.installTool(pluginSource('hoard')),
    ];
    const spinner = await penstock.installFilter(pluginSource('spin'), { global: false });
    const model = await penstock.addPreset({ meta: { filterIds: [spinner.id] } });
    await this.bystanders(tool);
    const quiet = await this.bystanders(tool);

    const stop = new AbortController();
    const troubles = [
      this.pester(stop.signal, 'sleep', { tool_ids: [sleeper.id] }),
      this.pester(stop.signal, 'hoard', { tool_ids: [hoarder.id] }),
      this.pester(stop.signal, 'spin', { model }),
    ];
    const troubled = await this.bystanders(tool);
    stop.abort();
    await Promise.all(troubles);
    const ratio = (median(troubled) / median(quiet)).toFixed(2);
    return [
      `Others' turns: median ${median(quiet).toFixed(1)} ms when quiet, ${median(troubled).toFixed(1)} ms beside three bad plugins (× ${ratio}); all ${troubled.length} succeeded`,
    ];
  }

  private async pester(stop: AbortSignal, question: string, fields: object): Promise<void> {
    while (!stop.aborted) {
      const turn = this.penstock.admin.begin(question, fields);
      const hangUp = (): void => turn.hangUp();
      stop.addEventListener('abort', hangUp);
      await turn.ended;
      stop.removeEventListener('abort', hangUp);
      await sleep(100);
    }
  }

  private async bystanders(tool: Plugin): Promise<number[]> {
    const times: number[] = [];
    const end = performance.now() + PHASE_MS;
    const keepAsking = async (): Promise<void> => {
      while (performance.now() < end) times.push(await this.timeTurn(tool));
    };
    await Promise.all(Array.from({ length: BYSTANDERS }, keepAsking));
    return times;
  }

  private async timeTurn(tool: Plugin): Promise<number> {
    const start = performance.now();
    const { text } = await this.penstock.admin.chat('double', {
      tool_ids: [tool.id],
      stream: true,
    });
    if (text !== 'twice is 42') throw new Error(`A wrong answer: ${text}`);
    return performance.now() - start;
  }

  private async atRest(): Promise<string> {
    const total = (): number => [...cpuTimes(this.services()).values()].reduce((a, b) => a + b);
    await sleep(IDLE_MS);
    const start = total();
    await sleep(IDLE_MS);
    const cpu = ((total() - start) / IDLE_MS) * 1000;
    const memory = this.processes().map(proportionalSetSizeMb);
    const megabytes = memory.reduce((a, b) => a + b).toFixed(0);
    return `${memory.length} processes, ${megabytes} MB, ${cpu.toFixed(0)} ms of CPU a second`;
  }

  private services(): Parameters<typeof cpuTimes>[0] {
    return [...this.penstock.deployment.services.values()];
  }

  private processes(): number[] {
    return descendants(this.services());
  }
}

export async function measureIsolation(topology: Topology): Promise<void> {
  const penstock = await openPenstock({ topology });
  try {
    const trial = new Trial(penstock);
    for (const part of ['unusedPlugins', 'coldAndIdle', 'neighbours'] as const) {
      for (const line of await trial[part]()) console.log(`${topology}: ${line}`);
    }
  } finally {
    await penstock.close();
  }
}
