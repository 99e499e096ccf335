import { storableJson, storableText } from '@penstock/db';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { branchTo, historyIn } from './history.ts';

test('any links between messages give a tree, or are refused as a cycle', () => {
  const id = fc.constantFrom('a', 'b', 'c', 'd', 'constructor');
  const messages = fc.dictionary(id, fc.record({ parentId: fc.option(id) }));
  const property = fc.property(messages, (tree) => {
    const climb = (from: string, left = 6): boolean =>
      !Object.hasOwn(tree, from) || (left > 0 && climb(tree[from]!.parentId ?? '', left - 1));
    const read = () => historyIn({ history: { messages: tree } })!;

    if (!Object.keys(tree).every((one) => climb(one))) {
      expect(read).toThrow('cycle');
      return;
    }
    const saved = read().messages;
    for (const message of saved) expect(branchTo(message.id, saved)[0]!.parentId).toBeNull();
  });
  fc.assert(property, { seed: 4 });
});

test('text in JSON is made storable as it would be by itself', () => {
  const unit = fc.constantFrom('\\', 'u0000', 'ud83d', '\0', '\ud83d', '\ude00', '"', 'é');
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(storableJson({ [text]: text })).toEqual({ [storableText(text)]: storableText(text) });
  });
  fc.assert(property, { seed: 4 });
});
