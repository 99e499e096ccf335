import { expect, test } from 'vitest';

import { KeptSessions } from './kept-sessions.ts';
import { PluginTools } from './plugin-tools.ts';

function toolAt(age: string) {
  const [hash, lock, ticket] = [`${age} source`, `${age} packages`, `${age} ticket`];
  return new PluginTools({
    plugin: { id: 'tool', versionId: age, hash, description: { tools: [] } },
    binding: { hash, lock, ticket, valves: { age }, secrets: [age] },
  } as never);
}

test('a tool that is saved during a turn keeps its code, packages and ticket, with new valves', async () => {
  const withPlugins = (_service: unknown, [{ binding }]: [{ binding: object }]) => ({
    onEnd: () => {},
    call: () => binding,
  });
  const context = { sessions: { withPlugins }, kept: new KeptSessions() } as never;
  const tool = toolAt('new').keepingVersionOf(toolAt('old'));

  expect(await tool.call({ name: 'run', arguments: '' }, context)).toEqual({
    hash: 'old source',
    lock: 'old packages',
    ticket: 'old ticket',
    valves: { age: 'new' },
    secrets: ['old', 'new'],
  });
});
