"""The loaded plugin: what it offers, how it is configured and whose state it holds."""
