// What a plugin gets as `zod`: the same copy that the SDK and the host use.
export * from 'zod';
export { default } from 'zod';
