"""Runs one plugin for a worker. The messages are defined in libs/protocol/src/host.ts."""
