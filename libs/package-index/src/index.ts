export * from './gateway.ts';
export * from './index-settings.ts';
export * from './registry-settings.ts';
export * from './network-settings.ts';
