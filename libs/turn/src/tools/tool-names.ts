import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const DIGEST_LENGTH = 8;

/**
 * Gives each tool a name that providers accept and no other tool has. A tool keeps its own name
 * where it can; else it gains its owner's id; else a digest. The same input gives the same names.
 */
export function nameTools(
  tools: { owner: string; name: string }[],
  reserved: Iterable<string> = [],
): string[] {
  const taken = new Set(reserved);
  return tools.map(({ owner, name }) => {
    const isFree = (candidate: string): boolean =>
      candidate.length <= MAX_LENGTH && !taken.has(candidate);
    const qualified = legal(`${owner}_${name}`);
    let chosen = [legal(name), qualified].find(isFree);
    for (let salt = 0; chosen === undefined; salt++) {
      const digest = createHash('sha256').update(`${owner} ${name} ${salt}`).digest('hex');
      const stem = legal(name).slice(0, MAX_LENGTH - DIGEST_LENGTH - 1);
      chosen = [`${stem}_${digest.slice(0, DIGEST_LENGTH)}`].find(isFree);
    }
    taken.add(chosen);
    return chosen;
  });
}

/** Gemini also wants a letter or an underscore first. */
function legal(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
  return plain.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
}
