// npm's `prepare` script, the only one that runs both for `npm pack` and for an install from git.
import path from 'node:path';

import { buildIfStale, prepareCheckout, root } from './checkout.mjs';

const { npm_command: command, INIT_CWD: startedIn = root } = process.env;
const isOwnInstall = command !== 'pack' && path.resolve(startedIn) === path.resolve(root);

if (!isOwnInstall) {
  prepareCheckout();
  buildIfStale();
}
