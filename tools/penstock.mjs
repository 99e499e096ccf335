#!/usr/bin/env node
// The `penstock` command. In a checkout it first installs and builds whatever is missing or stale.
import { buildIfStale, isCheckout, prepareCheckout } from './checkout.mjs';

if (isCheckout) {
  prepareCheckout();
  buildIfStale();
}
await import('../dist/cli/main.js');
