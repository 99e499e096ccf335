#!/usr/bin/env node
// The `penstock` command in a checkout: installs and builds, then becomes the command line.
import { prepareCheckout, run } from './checkout.mjs';

prepareCheckout();
// In a process of its own, so that the server does not keep the bundler in memory.
run(process.execPath, ['tools/build.mjs']);
await import('../dist/cli/main.js');
