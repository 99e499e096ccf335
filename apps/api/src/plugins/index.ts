export type { InstalledPlugin } from './installed-plugin.ts';
export { PluginCatalogue } from './plugin-catalogue.ts';
export { PluginInspector } from './plugin-inspector.ts';
export { PluginsModule } from './plugins.module.ts';
export { buttonsOf, switchOf } from './offers.ts';
export { ShippedFunctions } from './shipped-functions.ts';
