"""Executes a plugin's source and constructs its class, once."""

import io
import linecache
import re
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from penstock_host.encoding import JsonObject
from penstock_host.faults import PLUGIN_FILE, Fault
from penstock_host.plugin.entry_point import EntryPoint
from penstock_host.plugin.run_function import RunFunction, chained_tools, class_around_run
from penstock_host.plugin.state import PerUserState, SharedState
from penstock_host.plugin.tool_specs import Tool, find_tools
from penstock_host.plugin.valves import ValveSet

BARE_IMPORT = re.compile(r"^\s*from (apps|config|main|utils(?!\.pipelines))\b", re.MULTILINE)
CLASSES = {
    "tool": {"Tools": "tool"},
    "function": {
        "Pipe": "pipe",
        "Filter": "filter",
        "Action": "action",
        "Event": "event",
        "Pipeline": "pipeline",
    },
}
PIPELINE_CLASS = re.compile(r"^class +Pipeline\b", re.MULTILINE)
PIPELINES_SERVER = Path(__file__).parents[2] / "pipelines_server"


class Plugin:
    def __init__(self, params: JsonObject) -> None:
        self.id: str = params["id"]
        self.source: str = params["source"].removeprefix("\ufeff")
        if PIPELINE_CLASS.search(self.source):
            sys.path.insert(0, str(PIPELINES_SERVER))
        module = _execute(f"{params['kind']}_{self.id}", self.source)
        self.type, plugin_class = _find_class(module, params["kind"])
        self.style = self.type if self.type in ("run", "pipeline") else "class"

        with (
            ValveSet(plugin_class, "Valves").tolerating_unset(params["valves"]),
            ValveSet(plugin_class, "UserValves").tolerating_unset({}),
        ):
            self.instance: Any = plugin_class()
        self._entry_points: dict[str, EntryPoint] = {}
        self.valves = {
            "valves": ValveSet(self.instance, "Valves"),
            "userValves": ValveSet(self.instance, "UserValves"),
        }
        # The attribute in which a manifold lists its models.
        self.model_list = "pipes" if hasattr(self.instance, "pipes") else None
        if self.style == "pipeline":
            self._read_pipeline()
        self.state = (SharedState if params["state"] == "shared" else PerUserState)(self.instance)

        self.tools: dict[str, Tool] = {}
        self.warnings: list[str] = []
        self.run: RunFunction | None = None
        self.chains: list[str] = []
        if self.style == "run":
            self.type, self.run = "tool", RunFunction(self.id, vars(module))
            self.chains = chained_tools(self.source) if "workflow" in self.run.parameters else []
        elif self.type == "tool":
            self.tools, self.warnings = find_tools(self.instance, vars(module))

    def entry_point(self, name: str) -> EntryPoint:
        if name not in self._entry_points:
            method = getattr(self.instance, name, None)
            if not callable(method):
                raise Fault("plugin_error", f"The plugin has no `{name}` method.")
            self._entry_points[name] = EntryPoint(method)
        return self._entry_points[name]

    def _read_pipeline(self) -> None:
        """A `Pipeline` says what it is in `self.type`, and sets its defaults as it is made."""
        declared = getattr(self.instance, "type", "pipe")
        self.type = "filter" if declared == "filter" else "pipe"
        self.model_list = "pipelines" if declared == "manifold" else None
        self.valves["valves"].adopt_defaults(getattr(self.instance, "valves", None))
        if self.type == "pipe":
            self.entry_point("pipe")


def _execute(name: str, source: str) -> ModuleType:
    if BARE_IMPORT.search(source):
        from open_webui._standin.imports import accept_bare_names

        accept_bare_names()
    # The source is in no file, so tracebacks and `inspect` must find it here.
    lines = io.StringIO(source, newline=None).readlines()
    linecache.cache[PLUGIN_FILE] = (len(source), None, lines, PLUGIN_FILE)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = PLUGIN_FILE
    if "__file__" in source:  # Some plugins read themselves.
        copy = Path(tempfile.gettempdir(), PLUGIN_FILE)
        copy.write_text(source, errors="replace", newline="")
        module.__file__ = str(copy)
    exec(compile(source, PLUGIN_FILE, "exec", dont_inherit=True), vars(module))
    return module


def _find_class(module: ModuleType, kind: str) -> tuple[str, type]:
    for name, plugin_type in CLASSES[kind].items():
        found = vars(module).get(name)
        # An imported `multiprocessing.Pipe` or `threading.Event` is not the plugin.
        if isinstance(found, type) and found.__module__ == module.__name__:
            return plugin_type, found
    if kind == "tool" and (wrapper := class_around_run(vars(module))):
        return "run", wrapper
    needed = " or ".join(CLASSES[kind]) + (", or a function `run`" if kind == "tool" else "")
    raise Fault("plugin_error", f"A {kind} needs a class named {needed}.")
