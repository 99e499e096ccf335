"""The `load_plugin` fixture, for a plugin's own tests."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pytest

# Where the command is while this package is installed from a checkout with `pip install -e`.
CHECKOUT_COMMAND = Path(__file__).parents[3] / "tools" / "penstock.mjs"


class PluginError(Exception):
    """The plugin did not load, or the call failed."""


class Outcome(NamedTuple):
    result: Any
    """The text of a tool or a pipe, or what a hook returned."""
    events: list[dict[str, Any]]


class Plugin:
    """Options are `message`, `valves`, `user_valves`, `user`, `policy` and `answers`."""

    def __init__(self, file: str | Path, tools: Sequence[str | Path] = (), **defaults: Any) -> None:
        self._defaults = defaults
        command = os.environ.get("PENSTOCK_COMMAND", str(CHECKOUT_COMMAND))
        flags = [f"--with={tool}" for tool in tools]
        flags.append(f"--policy={json.dumps(defaults.get('policy', {}))}")
        self._process = subprocess.Popen(
            [command, "plugin", "run", "--stdin", *flags, "--", str(file)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def call(self, entry: str, args: dict[str, Any] | None = None, **own: Any) -> Outcome:
        """Calls share one process, and so the plugin's state."""
        options = self._defaults | own
        options["userValves"] = options.pop("user_valves", {})
        request = {**options, "entry": entry, "args": json.dumps(args or {})}
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise PluginError("penstock could not run the plugin. It said why on standard error.")
        outcome = json.loads(line)
        if outcome["error"] is not None:
            raise PluginError(outcome["error"])
        return Outcome(outcome["result"], outcome["events"])

    def close(self) -> None:
        self._process.communicate()


@pytest.fixture(scope="module")
def load_plugin() -> Iterator[Callable[..., Plugin]]:
    """Runs a plugin in the real sandbox, until the end of the test file."""
    with ExitStack() as stack:
        yield lambda *files, **options: stack.enter_context(closing(Plugin(*files, **options)))
