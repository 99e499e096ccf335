import fc from 'fast-check';
import { expect, test } from 'vitest';

import { effectivePolicy, policyChoices } from '../../plugins/policy/policy.ts';
import { asksOf, withGranted } from './asks.ts';
import { sourceDiff } from './source-diff.ts';

test.each([
  'a.example:443, [::1]:80',
  '["A.example:443", "[::1]:80"]',
  '- a.example:443\n- [::1]:80',
])('of the hosts in %j, only those not yet granted are new', (egress) => {
  const held = { egress: ['a.example:443', 'other.example:443'] };
  const asks = asksOf({ egress, title: 'Not policy' }, effectivePolicy(held));

  expect(asks.new).toEqual({ egress: ['[::1]:80'] });
  expect(withGranted(held, asks.new).egress).toEqual([...held.egress, '[::1]:80']);
});

test('what cannot be granted is shown as it was written', () => {
  const unusable = { grants: 'root', env: '{"A": "b"}', concurrency: 'many' };
  const manifest = { ...unusable, memory_mb: '2048', on_error: 'Block' };

  expect(asksOf(manifest, effectivePolicy({}))).toEqual({
    asked: { memory_mb: 2048, on_error: 'block' },
    new: { memory_mb: 2048 },
    unusable,
  });
});

test('whatever frontmatter says, granting it leaves nothing new to grant', () => {
  const word = fc.oneof(fc.string(), fc.constantFrom('public', 'user_data', '7', 'skip', 'null'));
  const field = fc.constantFrom(...Object.keys(policyChoices.shape));
  const property = fc.property(fc.dictionary(field, word), (manifest) => {
    const granted = withGranted({}, asksOf(manifest, effectivePolicy({})).new);
    expect(asksOf(manifest, effectivePolicy(granted)).new).toEqual({});
  });
  fc.assert(property, { seed: 1 });
});

test('a diff ignores line endings, and shows code that hides behind a lone CR', () => {
  expect(sourceDiff('a\nb\n', '\uFEFFa\r\nb\r\n')).toBe('');
  expect(sourceDiff('# note\n', '# note\rsteal()\n')).toContain('\n+steal()\n');
});
