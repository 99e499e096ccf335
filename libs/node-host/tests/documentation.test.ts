import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { textChunk } from '@penstock/protocol';
import { shippedPath } from '@penstock/settings';
import { failure, HostProcess } from '@penstock/testing/host';
import { execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

const read = (file: string) => readFileSync(shippedPath(file), 'utf8');
const blocks = [...read('docs/typescript.md').matchAll(/```ts\r?\n(.*?)```/gs)].map(
  ([, code]) => code!,
);
const load = (definer: string) => HostProcess.load(blocks.find((code) => code.includes(definer))!);
const asking = (content: string) => ({ messages: [{ role: 'user', content }] });

const MISTAKES = `import { defineTools, z } from '@penstock/sdk';
export default defineTools({
  valves: z.object({ limit: z.int() }),
  tools: {
    // @ts-expect-error
    input: { description: '', input: z.object({ n: z.int() }), run: ({ n }) => n.trim() },
    // @ts-expect-error
    valve: { description: '', run: (_, { valves }) => valves.absent },
    // @ts-expect-error
    platform: { description: '', run: (_, { platform }) => platform('chats.get', {}) },
  },
});`;

test('the examples type-check, and mistakes do not', async () => {
  mkdirSync(shippedPath('dist'), { recursive: true });
  const folder = mkdtempSync(shippedPath('dist', 'examples-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = { extends: shippedPath('tsconfig.json'), include: ['.'] };
  writeFileSync(path.join(folder, 'tsconfig.json'), JSON.stringify(config));
  [...blocks, MISTAKES].forEach((code, n) => writeFileSync(path.join(folder, `${n}.ts`), code));

  const tsc = shippedPath('node_modules', 'typescript', 'bin', 'tsc');
  const result = await execaNode(tsc, ['-p', folder], { reject: false });
  expect(result).toMatchObject({ stdout: '', exitCode: 0 });
  expect(blocks).toHaveLength(4);
});

test('the die rolls', async () => {
  expect(await (await load('defineTools')).turn().tool('roll', { sides: 1 })).toBe('1');
});

test('the filter refuses and calms', async () => {
  const turn = (await load('defineFilter')).turn({ valves: { banned: ['merger'] } });
  expect(await failure(turn.hook('inlet', asking('The merger?')))).toMatchObject({ status: 403 });
  expect(await turn.session.call('stream', [textChunk('Hi!')])).toEqual({
    chunks: ['Hi.'],
  });
});

test('the pipe counts and reverses', async () => {
  const turn = (await load('definePipe')).turn();
  expect(await turn.pipe({ model: 'echo.backwards', ...asking('a b') })).toEqual([
    { event: { type: 'status', data: { description: 'Turn 1' } } },
    { line: 'b ' },
    { line: 'a ' },
  ]);
});

test('the action asks first', async () => {
  const host = await load('defineAction');
  const press = (answer: boolean) =>
    host.turn({ ask: () => answer }).session.call('action', { id: 'a', body: { id: 'm' } });
  expect(await press(false)).toBeNull();
  expect(await press(true)).toEqual({ messages: [{ id: 'm', content: 'Withdrawn.' }] });
});

test("the time tools use the user's zone", async () => {
  const host = await HostProcess.load(read('examples/time_tools.ts'));
  const turn = host.turn({ userValves: { time_zone: 'Asia/Tokyo' } });
  const time = await turn.tool('local_time', { moment: '2026-12-31T20:30:00Z' });
  expect(time).toMatch(/1 January 2027.*05:30/);
  expect(await turn.tool('days_between', { first: '2028-02-01', second: '2028-03-01' })).toBe('29');
});
