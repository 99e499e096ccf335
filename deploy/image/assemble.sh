#!/bin/sh
# Builds the checkout, and leaves in the given folder only what Penstock needs to run.
set -eu
out=$1
cd "$(dirname "$0")/../.."

mkdir -p "$out"
npm pack --silent --pack-destination "$out"
tar -xzf "$out"/penstock-*.tgz -C "$out" --strip-components 1
rm "$out"/penstock-*.tgz

cp package-lock.json "$out"
cd "$out"
# `npm ci --omit=dev` would keep those that are also optional peers, such as Prisma's command line.
npm pkg delete devDependencies overrides
npm install --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund
