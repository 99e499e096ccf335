import { Fault } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';

const MAX_WRITES = 1000;

/** What one turn's plugins may still write to files. */
export class FileAllowance {
  private writes = 0;
  private bytes = 0;

  constructor(private readonly settings: Pick<Settings, 'PENSTOCK_MAX_UPLOAD_MB'>) {}

  spend(bytes: number): void {
    const limit = this.settings.PENSTOCK_MAX_UPLOAD_MB;
    if (this.writes === MAX_WRITES || this.bytes + bytes > limit * MEGABYTE) {
      const most = `${MAX_WRITES} files, of ${limit} MB in all (PENSTOCK_MAX_UPLOAD_MB)`;
      throw new Fault('limit_exceeded', `A turn's plugins may write at most ${most}.`);
    }
    this.writes++;
    this.bytes += bytes;
  }
}
