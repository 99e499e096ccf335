import { readFileSync } from 'node:fs';

import {
  finishChunk,
  type JsonObject,
  type PackedChunk,
  textChunk,
  unpack,
} from '@penstock/protocol';
import { shippedPath } from '@penstock/settings';
import { HostProcess } from '@penstock/testing/host';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const source = readFileSync(shippedPath('examples', 'sensitive_data_filter.ts'), 'utf8');
const host = await HostProcess.load(source);

const SENSITIVE = [
  ['cpf', '529.982.247-25', '[CPF]'],
  ['cpf', '52998224725', '[CPF]'],
  ['cnpj', '11.222.333/0001-81', '[CNPJ]'],
  ['cnpj', '12.ABC.345/01DE-35', '[CNPJ]'],
  ['cards', '4111 1111 1111 1111', '[card]'],
  ['cards', '3782-822463-10005', '[card]'],
  ['cards', '5555555555554444 12/30', '[card] 12/30'],
  ['ibans', 'GB82 WEST 1234 5698 7654 32', '[IBAN]'],
  ['ibans', 'BE68 5390 0754 7034 EUR', '[IBAN] EUR'],
  ['ibans', 'de89370400440532013000', '[IBAN]'],
  ['emails', 'joão.silva+news@mail.example.com.br', '[e-mail]'],
  ['emails', String.raw`"one\nana@example.com"`, String.raw`"one\n[e-mail]"`],
  ['phones', '+55 (11) 91234-5678', '[phone]'],
  ['phones', '(415) 555-0132', '[phone]'],
  ['phones', '電話415-555-0132です', '電話[phone]です'],
  ['api_keys', `sk-proj-${'aB3_'.repeat(120)}`, '[API key]'],
  ['api_keys', `AKIA${'A7'.repeat(8)}`, '[API key]'],
  ['api_keys', `eyJ${'a'.repeat(20)}.eyJ${'b'.repeat(30)}.c-c`, '[API key]'],
] as const;
const HARMLESS = [
  '529.982.247-26',
  '111.111.111-11',
  '11.222.333/0001-82',
  '4111 1111 1111 1112',
  '0.4111111111111111',
  'GB82 WEST 1234 5698 7654 33',
  '2027-01-04 12:30, 192.168.100.200 and 1 000 000',
  'task-management-for-very-large-teams',
  'name@localhost',
];

/** What goes out for each piece, and then for the end of the answer. */
async function streamed(pieces: string[], valves: JsonObject = {}): Promise<string[]> {
  const { session } = host.turn({ valves });
  const result = await session.call('stream', [...pieces.map(textChunk), finishChunk('stop')]);
  session.close();
  expect(result.fault).toBeUndefined();
  return (result.chunks as PackedChunk[]).map((one) => unpack(one).choices[0]!.delta.content!);
}

const masked = async (pieces: string[], valves?: JsonObject) =>
  (await streamed(pieces, valves)).join('');

async function inMessage(content: unknown, hook: 'inlet' | 'request' = 'inlet') {
  const body = await host.turn().hook(hook, { messages: [{ role: 'tool', content }] });
  return (body['messages'] as JsonObject[])[0]!['content'];
}

test.each(SENSITIVE)('%s masks %s, cut at every offset', async (valve, value, mask) => {
  const text = `See ${value}, then go.`;
  const cuts = Array.from(text, (_, at) => masked([text.slice(0, at), text.slice(at)]));
  const outputs = await Promise.all([...cuts, masked(text.split('')), inMessage(text)]);

  expect(new Set(outputs)).toEqual(new Set([`See ${mask}, then go.`]));
  expect(await masked([text], { [valve]: false })).toBe(text);
});

test.each(HARMLESS)('%s is left alone', async (text) => {
  expect(await masked(text.split(''))).toBe(text);
});

test('any mixture comes out the same, however it is cut', async () => {
  const glue = [
    ...Array.from(' .-@\\n(+7A\u00a0😀'),
    'x'.repeat(350),
    '1 '.repeat(200),
    'a.'.repeat(200),
  ];
  const part = fc.constantFrom(...SENSITIVE.map(([, value]) => value), ...HARMLESS, ...glue);
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const isStable = fc.asyncProperty(fc.array(part), sizes, async (parts, lengths) => {
    const text = parts.join('');
    const pieces: string[] = [];
    for (let at = 0; at < text.length;) {
      pieces.push(text.slice(at, (at += lengths[pieces.length % lengths.length]!)));
    }
    expect(await masked(pieces)).toBe(await inMessage(text));
  });
  await fc.assert(isStable, { seed: 1, numRuns: 300 });
});

test('prose is held back by one word, and nothing by more than 360 characters', async () => {
  expect(await streamed(['Good mor', 'ning, Ana'])).toEqual(['Good ', 'morning, ', 'Ana']);
  for (const unit of ['a', 'a.', '1 ', 'a@']) {
    const outputs = await streamed(Array.from({ length: 50 }, () => unit.repeat(100)));
    expect(outputs.at(-1)).toHaveLength(360);
  }
});

test('text parts are masked in each request, and other parts are kept', async () => {
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,52998224725' } };
  const content = [{ type: 'text', text: 'ana@example.com' }, image];
  expect(await inMessage(content, 'request')).toEqual([{ type: 'text', text: '[e-mail]' }, image]);
});

test('reasoning and each choice are masked apart', async () => {
  const chunk = (index: number, delta: object) => ({ choices: [{ index, delta }] });
  const { chunks } = await host
    .turn()
    .session.call('stream', [
      chunk(0, { reasoning_content: 'ana@exam' }),
      chunk(1, { content: 'ple.com ' }),
      chunk(0, { reasoning_content: 'ple.com' }),
      chunk(0, { content: 'Done, ' }),
    ]);
  expect(chunks).toEqual([
    chunk(0, { reasoning_content: '' }),
    chunk(1, { content: 'ple.com ' }),
    chunk(0, { reasoning_content: '' }),
    chunk(0, { reasoning_content: '[e-mail]', content: 'Done, ' }),
  ]);
});
