// All that can be learnt of a plugin without running it.
export * from './admission.ts';
export { COMPATIBILITY_LEVEL } from './compatibility.ts';
export * from './export-file.ts';
export * from './frontmatter.ts';
export * from './hosts.ts';
export type { Finding } from './review/finding.ts';
export * from './review/review.ts';
export * from './shape.ts';
