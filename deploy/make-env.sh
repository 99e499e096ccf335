#!/bin/sh
# Writes the .env that docker-compose.yml needs, with a new password for everything.
set -euC
cd "$(dirname "$0")/.."
umask 077

nats_users=$(grep -o 'PENSTOCK_NATS_[A-Z_]*' deploy/nats/users.conf)
for name in PENSTOCK_SECRET_KEY POSTGRES_PASSWORD REDIS_PASSWORD $nats_users; do
  # NATS would read a password that begins with a digit as a number.
  echo "$name=p$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > .env
