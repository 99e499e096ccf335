import { readdir, realpath } from 'node:fs/promises';
import path from 'node:path';

import { BaseSet, canonicalName, type Pin, type Requirement } from '@penstock/requirements';

import { prepareEnvironment, type PythonSettings } from '../environment.ts';

/** The base set, as it is installed on this worker. Plugins' environments lie on top of it. */
export interface BaseEnvironment {
  folder: string;
  /** The interpreter itself, and not the environment's link to it. */
  python: string;
  /** Relative to the folder, and the same in every environment of this interpreter. */
  sitePackages: string;
  pins: Pin[];
  requirements: Requirement[];
}

export async function prepareBase(settings: PythonSettings): Promise<BaseEnvironment> {
  const environment = await prepareEnvironment(settings, 'base');
  const { folder } = environment;
  const [version] = await readdir(path.join(folder, 'lib'));
  const sitePackages = path.join('lib', version!, 'site-packages');

  // The lock is for every platform. The installer has picked this one's pins, so look at its work.
  const installed = (await readdir(path.join(folder, sitePackages))).map(canonicalName);
  const { pins, requirements } = new BaseSet();
  return {
    folder,
    python: await realpath(environment.program('python')),
    sitePackages,
    pins: pins
      .filter((pin) => installed.includes(canonicalName(`${pin.name}-${pin.version}.dist-info`)))
      .map((pin) => ({ ...pin, marker: '' })),
    requirements,
  };
}

/** Those of the pins that the base environment does not already hold in that version. */
export function beyond(base: BaseEnvironment, pins: Pin[]): Pin[] {
  return pins.filter(
    ({ name, version }) => !base.pins.some((pin) => pin.name === name && pin.version === version),
  );
}
