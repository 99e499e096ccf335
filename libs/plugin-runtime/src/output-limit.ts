import { Fault } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';

type Limit = Pick<Settings, 'PENSTOCK_MAX_OUTPUT_MB'>;

export function outputTooLarge(what: string, { PENSTOCK_MAX_OUTPUT_MB: limit }: Limit): Fault {
  const message = `${what} may be at most ${limit} MB (PENSTOCK_MAX_OUTPUT_MB).`;
  return new Fault('limit_exceeded', message, { status: 502 });
}

export function checkOutputSize(what: string, bytes: number, settings: Limit): void {
  if (bytes > settings.PENSTOCK_MAX_OUTPUT_MB * MEGABYTE) throw outputTooLarge(what, settings);
}
