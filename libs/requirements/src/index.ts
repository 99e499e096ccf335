export * from './base-set.ts';
export * from './declared.ts';
export * from './implied.ts';
export * from './lock.ts';
export * from './requirement.ts';
export * from './npm.ts';
export * from './standard-library.ts';
export * from './needed.ts';
