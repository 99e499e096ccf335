import path from 'node:path';

import { BUILD_CORES, type Installer } from '@penstock/installer';
import { readNetworkSettings } from '@penstock/package-index';

import { indexSettingsFor, INSTALLER_VARIABLES } from '../environment.ts';

/** How uv is started on a plugin's behalf. */
export function uvInstaller(program: string, python: string): Installer {
  const { rules } = readNetworkSettings(process.env);
  return {
    index: () => indexSettingsFor(program),
    command: (args, folder, gateway) => ({
      command: program,
      args: [...args, '--python', python, ...gateway.options],
      env: {
        ...INSTALLER_VARIABLES,
        ...rules,
        UV_CACHE_DIR: path.join(folder, 'cache'),
        UV_LINK_MODE: 'copy',
        UV_CONCURRENT_BUILDS: String(BUILD_CORES),
        UV_CONCURRENT_INSTALLS: String(BUILD_CORES),
      },
      readable: gateway.folders,
    }),
  };
}
