"""Stands in for Open WebUI's own package. It decides nothing: the platform answers each call."""

from open_webui._standin import imports, threads

imports.install()
threads.carry_capability()


def __getattr__(name: str) -> object:
    return imports.missing_attribute(__name__, name)
