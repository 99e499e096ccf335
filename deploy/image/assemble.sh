#!/bin/sh
# Builds the checkout, and leaves in the given folder only what Penstock needs to run.
set -eu
out=$1
cd "$(dirname "$0")/../.."

mkdir -p "$out"
npm pack --silent --pack-destination "$out"
tar -xzf "$out"/penstock-*.tgz -C "$out" --strip-components 1
rm "$out"/penstock-*.tgz

# Prisma's command line is an optional peer of its client, and a third of the size.
cp package-lock.json "$out"
cd "$out"
npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund
