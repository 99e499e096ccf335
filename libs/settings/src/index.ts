export * from './checkout.ts';
export * from './settings.ts';
