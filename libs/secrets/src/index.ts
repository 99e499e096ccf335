export * from './load-vault.ts';
export * from './recognition.ts';
export * from './scrub.ts';
export * from './vault.ts';
