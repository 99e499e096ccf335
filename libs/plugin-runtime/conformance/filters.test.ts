import { failure, HostProcess } from '@penstock/testing/host';
import { describe, expect, test } from 'vitest';

import { LANGUAGES, lineOf, sourceOf } from './languages.fixture.ts';

const chunk = (content: string) => ({ choices: [{ delta: { content } }] });

describe.each(LANGUAGES)('a filter in %s', async (language) => {
  const source = sourceOf('filter', language);
  // As an editor on Windows saves it.
  const host = await HostProcess.load(`\uFEFF${source.replaceAll('\n', '\r\n')}`);

  test('describes itself', () => {
    expect(host.description).toMatchObject({
      type: 'filter',
      hooks: ['inlet', 'request', 'stream', 'outlet'],
      outletEdits: true,
      toggle: true,
      fileHandler: true,
      icon: 'data:image/png;base64,AA',
      valves: null,
    });
  });

  test('keeps its state and the metadata from inlet to outlet', async () => {
    const turn = host.turn();
    expect(await turn.hook('inlet', { text: 'asked' })).toEqual({ text: 'edited' });
    expect(turn.patches).toEqual([{ set: { seen: 'asked' }, unset: [] }]);
    expect(await turn.hook('outlet')).toEqual({ seen: ['asked', 'asked'] });
  });

  test("refuses with a status, and a traceback of the author's own lines", async () => {
    const fault = await failure(host.turn().hook('request', { refuse: true }));
    const line = lineOf(source, 'refuses here');
    expect(fault).toMatchObject({ status: 429, message: 'Slow down', line });
    expect(fault.traceback).toContain('refuses here');
    expect(fault.traceback).not.toContain('host');
  });

  test('may not return just anything', async () => {
    const { message } = await failure(host.turn().hook('request', { give: 'text' }));
    expect(message).toMatch(/^`request` gave str/);
  });

  test('rewrites, drops and adds chunks, and passes one that carries only usage', async () => {
    const usage = { choices: [], usage: { total_tokens: 1 } };
    const batch = [...['a', 'drop', 'twice'].map(chunk), usage];
    expect(await host.turn().session.call('stream', batch)).toEqual({
      chunks: [...['A', 'TWICE', 'TWICE'].map(chunk), usage],
    });
  });

  test('gives back as text what came as text', async () => {
    expect(await host.turn().session.call('stream', ['a', 'drop', 'twice', 'raise'])).toEqual({
      chunks: ['A', 'TWICE', 'TWICE', 'raise'],
      fault: expect.objectContaining({ line: lineOf(source, 'fails here') }),
    });
  });

  test('gives back untouched a chunk on which it fails, with the fault', async () => {
    expect(await host.turn().session.call('stream', ['raise', 'b'].map(chunk))).toEqual({
      chunks: ['raise', 'B'].map(chunk),
      fault: expect.objectContaining({ line: lineOf(source, 'fails here') }),
    });
  });
});
