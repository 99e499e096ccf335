import fc from 'fast-check';
import { expect, test } from 'vitest';

import { sectionsOf } from './sections.ts';

test('reasoning and details are folded, even while they are open, but not inside code', () => {
  const code = '```html\n<details>\n\n</details>\n```\n';
  const source = `<think>Hm.</think>Yes.\r\n${code}<DETAILS>\n<summary>More</summary>so far`;
  expect(sectionsOf(source, true)).toEqual([
    { text: 'Hm.', fold: { summary: '', isReasoning: true } },
    { text: `Yes.\r\n${code}` },
    { text: 'so far', fold: { summary: 'More', isReasoning: false } },
  ]);
});

test('cutting at paragraphs loses nothing, and leaves the earlier ones as they were', () => {
  const piece = fc.constantFrom('word', ' ', '\n', '\n\n', '\r\n', '```', '~~~', '- ', '<b>');
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => `A${pieces.join('')}`);
  const cut = (source: string) => sectionsOf(source, true).map((section) => section.text);
  const holds = fc.property(text, text, (sent, more) => {
    expect(cut(sent).join('')).toBe(sent);
    const settled = cut(sent).slice(0, -1);
    expect(cut(sent + more).slice(0, settled.length)).toEqual(settled);
  });
  fc.assert(holds, { seed: 7 });
});
