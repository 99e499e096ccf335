/** Scripts that put no spaces between words, or join particles to them. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const RUN = new RegExp(`((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');

/** Longer ones are hashes and the like, whose start is enough to find them by. */
const MAX_WORD = 64;
const MAX_KEYWORDS = 32;

/** PostgreSQL has lists for English and Portuguese, and none for Chinese. */
const CHINESE_STOP_WORDS = new Set(
  '的 了 是 在 和 与 有 吗 呢 吧 啊 我 你 他 她 它 这 那 请 我们 你们 我的 这个 那个 什么 什麼 怎么 怎麼 如何 多少 哪些 哪里 为什么 是否 可以 请问'.split(
    ' ',
  ),
);
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

/** In lower case and without accents, so that "Férias" is found as "ferias". */
export function folded(text: string): string {
  const bare = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  return bare.toLowerCase().normalize('NFC');
}

/** What a text is indexed by. Without spaces to go by, that is each character and each pair. */
export function wordsOf(text: string): string[] {
  return split(text, (run) => [...Array.from(run), ...pairsIn(run)]).map((word) =>
    word.toLowerCase(),
  );
}

/** What a query is searched by, once each and in its own case. Of a long one, its two ends. */
export function keywordsOf(query: string): string[] {
  const words = [...new Set(split(query, keywordsIn))];
  return words.toSpliced(MAX_KEYWORDS / 2, Math.max(0, words.length - MAX_KEYWORDS));
}

function split(text: string, unspaced: (run: string) => string[]): string[] {
  return [...text.normalize('NFKC').matchAll(RUN)].flatMap(([word, run]) =>
    run ? unspaced(run) : [word.slice(0, MAX_WORD).replace(/\p{Surrogate}$/u, '')],
  );
}

/** A dictionary misses many words, so it only picks out stop words and words of one character. */
function keywordsIn(run: string): string[] {
  const words = Array.from(segmenter.segment(run), ({ segment }) => segment);
  const kept = words.map((word) => (CHINESE_STOP_WORDS.has(word) ? ' ' : word));
  const singles = kept.filter((word) => word !== ' ' && Array.from(word).length === 1);
  return [...kept.join('').split(' ').flatMap(pairsIn), ...singles];
}

function pairsIn(run: string): string[] {
  const characters = Array.from(run);
  return characters.slice(1).map((second, at) => characters[at] + second);
}
