"""The conversation with the worker: lines, sessions and calls."""
