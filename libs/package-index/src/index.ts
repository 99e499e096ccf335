export * from './gateway.ts';
export * from './index-settings.ts';
