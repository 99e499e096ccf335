import { createHash } from 'node:crypto';

import type { Database, Statement } from '@penstock/db';

import { type Hit, HIT_COLUMNS, IN_SCOPE, scopeValues, type SearchScope } from './scope.ts';
import { folded, keywordsOf, wordsOf } from './words.ts';

/** A word in more passages than this is common, and only so many of them are looked at. */
const MAX_MATCHES = 3000;
const SHORTLIST = 200;
/** Of more bases and files, the marks would cost more than they save. */
const MAX_MARKS = 32;
/** PostgreSQL keeps no more positions of one word. */
const MAX_POSITIONS = 255;

const STEMS: Statement = {
  name: 'stems',
  text: `SELECT word, ts_lexize('english_stem', word) AS english,
    ts_lexize('portuguese_stem', word) AS portuguese FROM unnest($1::text[]) AS word`,
};

/** OFFSET keeps the planner to the index of words, whatever it guesses of the scope's size. */
const matches = (query: string, limit: number): string => `SELECT id FROM (
    SELECT id, knowledge_id, file_id FROM passages
    WHERE terms @@ (SELECT coalesce(${query} && marks, ${query}) FROM scope) OFFSET 0
  ) AS matches WHERE ${IN_SCOPE} LIMIT ${limit}`;

/**
 * `ts_rank` ignores how rare a word is, and reads every match. This weighs words as BM25 does, and
 * reads only a shortlist: the passages with the rarest words, and those that have all of them.
 *
 * A scope's marks let the index pass over the passages outside it, which pays if those are the most.
 * `terms` is stored out of line, so it is copied once and not fetched again for each word.
 */
const SEARCH: Statement = {
  name: '',
  text: `WITH scope AS MATERIALIZED (
      SELECT total, CASE WHEN 2 * total < everything THEN $5::tsquery END AS marks FROM (
        SELECT sum(passage_count) FILTER (WHERE ${IN_SCOPE}) AS total, sum(passage_count) AS everything
        FROM knowledge_files
      ) AS sizes
    ), words AS MATERIALIZED (
      SELECT query, ARRAY(${matches('query::tsquery', MAX_MATCHES)}) AS ids
      FROM unnest($3::text[]) AS query
    ), weighted AS MATERIALIZED (
      SELECT query::tsquery, ids, ln(1 + (greatest(total - found, 0) + 0.5) / (found + 0.5))::float8 AS weight
      FROM words, scope,
        LATERAL (SELECT CASE WHEN cardinality(ids) < ${MAX_MATCHES} THEN cardinality(ids)
          ELSE greatest(${MAX_MATCHES}, total / 5) END AS found) AS frequency
      WHERE found > 0
    ), shortlist AS (
      (SELECT id FROM weighted, unnest(ids) AS id
        GROUP BY id ORDER BY sum(weight) DESC, id LIMIT ${SHORTLIST})
      UNION (${matches(`(SELECT string_agg('(' || query::text || ')', '&')::tsquery FROM weighted)`, SHORTLIST)})
    ), loaded AS (
      SELECT id, terms || '' AS terms FROM passages WHERE id = ANY (ARRAY(SELECT id FROM shortlist)) OFFSET 0
    ), best AS (
      SELECT id, (SELECT sum(weight * ((terms @@ query)::int + 4 * ts_rank(terms, query)))
        / sum(1.4 * weight) FROM weighted) AS score
      FROM loaded ORDER BY score DESC, id LIMIT $4
    )
    SELECT ${HIT_COLUMNS}, score FROM best JOIN passages USING (id) ORDER BY score DESC, id`,
};

interface Forms {
  lexemes: string[];
  isStopWord: boolean;
}

/** Each text as a `tsvector`, with the marks of its base and its file. */
export async function termsOf(
  database: Database,
  texts: string[],
  source: SearchScope['files'][number],
): Promise<string[]> {
  const marks = marksOf({ knowledgeIds: [source.knowledgeId], files: [source] });
  const wordLists = texts.map(wordsOf);
  const forms = await formsOf(database, wordLists.flat());
  return wordLists.map((words) => {
    const positions = new Map<string, number[]>();
    for (const [at, word] of words.entries()) {
      for (const lexeme of forms.get(word)!.lexemes) {
        const known = positions.get(lexeme) ?? positions.set(lexeme, []).get(lexeme)!;
        if (known.length < MAX_POSITIONS) known.push(at + 1);
      }
    }
    const terms = Array.from(positions, ([lexeme, places]) => `${lexeme}:${places.join()}`);
    return [...marks, ...terms].join(' ');
  });
}

/** The best passages that hold any of the query's words. */
export async function searchText(
  database: Database,
  scope: SearchScope,
  query: string,
  count: number,
): Promise<Hit[]> {
  const typed = keywordsOf(query);
  const forms = await formsOf(
    database,
    typed.map((word) => word.toLowerCase()),
  );
  const formsFor = (word: string): Forms => forms.get(word.toLowerCase())!;
  // "IT" and "EU" are no stop words.
  const telling = typed.filter((word) => !formsFor(word).isStopWord || /^\p{Lu}{2,}$/u.test(word));
  const words = (telling.length > 0 ? telling : typed).map((word) =>
    formsFor(word).lexemes.join('|'),
  );
  const marks = marksOf(scope);
  return database.query<Hit>(SEARCH, [
    ...scopeValues(scope),
    [...new Set(words)].filter(Boolean),
    count,
    marks.length > MAX_MARKS ? null : marks.join('|'),
  ]);
}

/** A lexeme for each base and each file. No word has a `#`. */
function marksOf(scope: SearchScope): string[] {
  return scopeValues(scope)
    .flat()
    .map((id) => `#${createHash('sha256').update(id).digest('hex').slice(0, 16)}`);
}

/** A word stands for itself and for its stem in each language, so no text needs its language known. */
async function formsOf(database: Database, words: string[]): Promise<Map<string, Forms>> {
  type Stems = { word: string; english: string[]; portuguese: string[] };
  const distinct = [...new Set(words)];
  const latin = distinct.filter((word) => /\p{sc=Latin}/u.test(word));
  const forms = new Map<string, Forms>();
  for (const { word, english, portuguese } of await database.query<Stems>(STEMS, [latin])) {
    const isStopWord = english.length === 0 || portuguese.length === 0;
    forms.set(word, { lexemes: lexemesOf([word, ...english, ...portuguese]), isStopWord });
  }
  for (const word of distinct) {
    if (!forms.has(word)) forms.set(word, { lexemes: lexemesOf([word]), isStopWord: false });
  }
  return forms;
}

function lexemesOf(forms: string[]): string[] {
  const distinct = new Set(forms.map(folded).filter(Boolean));
  return Array.from(distinct, (form) => `'${form.replace(/['\\]/g, '$&$&')}'`);
}
