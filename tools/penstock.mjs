#!/usr/bin/env node
// The `penstock` command in a checkout: installs and builds, then becomes the command line.
import { buildIfStale, prepareCheckout } from './checkout.mjs';

prepareCheckout();
buildIfStale();
await import('../dist/cli/main.js');
