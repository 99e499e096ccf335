import type { Hit } from './scope.ts';
import { folded, keywordsOf } from './words.ts';

/** The usual constant of reciprocal rank fusion. */
const RANK_OFFSET = 60;

/** Merges rankings by place, since their scores have no common scale. A passage counts once. */
export function fused(rankings: Hit[][]): Hit[] {
  const merged = new Map<string, Hit>();
  for (const ranking of rankings) {
    const distinct = new Map(ranking.map((hit) => [`${hit.fileId} ${hit.start}`, hit]));
    for (const [place, [key, hit]] of [...distinct].entries()) {
      const share = RANK_OFFSET / (RANK_OFFSET + place) / rankings.length;
      const own = rankings.length === 1 ? hit.score : share;
      merged.set(key, { ...hit, score: (merged.get(key)?.score ?? 0) + own });
    }
  }
  return [...merged.values()].toSorted((a, b) => b.score - a.score);
}

/**
 * For collections too small to index, such as one user's memories. Gives those that hold any of the
 * query's words, best first. A rare word counts for more, and a long one's ending is ignored.
 */
export function ranked<Item>(
  items: Item[],
  query: string,
  textOf: (item: Item) => string,
): { item: Item; score: number }[] {
  const texts = items.map((item) => folded(textOf(item)));
  const words = keywordsOf(query).map((word) => {
    const pattern = patternOf(folded(word));
    const holders = texts.map((text) => pattern.test(text));
    return { holders, weight: Math.log(1 + items.length / (holders.filter(Boolean).length || 1)) };
  });
  const sum = (some: typeof words): number => some.reduce((total, one) => total + one.weight, 0);
  return items
    .map((item, at) => ({ item, score: sum(words.filter((one) => one.holders[at])) / sum(words) }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score);
}

function patternOf(word: string): RegExp {
  if (!/^[a-z\d]+$/.test(word)) return new RegExp(word.replace(/[^\p{L}\p{N}\p{M}]/gu, '.'), 'u');
  if (word.length < 4 || /\d/.test(word)) return new RegExp(`\\b${word}s?\\b`);
  return new RegExp(`\\b${word.slice(0, Math.min(6, Math.max(4, word.length - 3)))}`);
}
