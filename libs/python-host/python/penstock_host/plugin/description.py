"""What loading reveals: the protocol's `description`."""

from penstock_host.encoding import JsonObject
from penstock_host.faults import Fault
from penstock_host.plugin.loading import Plugin
from penstock_host.plugin.outlet_analysis import outlet_may_edit

HOOKS = ("inlet", "request", "stream", "outlet")


def describe(plugin: Plugin) -> JsonObject:
    instance = plugin.instance
    candidates: tuple[str, ...] = HOOKS if plugin.type == "filter" else ()
    if plugin.style == "pipeline":
        candidates = ("inlet", "outlet")
    hooks = [name for name in candidates if callable(getattr(instance, name, None))]
    icon = getattr(instance, "icon_url", None) or getattr(instance, "icon", None)
    citation = getattr(instance, "citation", None)
    return {
        "type": plugin.type,
        "tools": [plugin.run.spec] if plugin.run else [tool.spec for tool in plugin.tools.values()],
        "style": plugin.style,
        "chains": plugin.chains,
        "hooks": hooks,
        "outletEdits": "outlet" in hooks and outlet_may_edit(instance.outlet, plugin.source),
        "toggle": bool(getattr(instance, "toggle", False)),
        "fileHandler": bool(getattr(instance, "file_handler", False)),
        "citation": citation if isinstance(citation, bool) else None,
        "actions": _sub_actions(instance) if plugin.type == "action" else [],
        "icon": icon if isinstance(icon, str) else None,
        "manifold": plugin.type == "pipe" and plugin.model_list is not None,
        "valves": plugin.valves["valves"].schema(),
        "userValves": plugin.valves["userValves"].schema(),
        "warnings": plugin.warnings,
    }


def _sub_actions(instance: object) -> list[JsonObject]:
    listed = getattr(instance, "actions", None) or []
    if not isinstance(listed, list | tuple) or not all(
        isinstance(one, dict) and "id" in one for one in listed
    ):
        raise Fault("plugin_error", '`actions` must be a list of dicts, each with an "id".')
    keys = ("id", "name", "icon_url")
    return [{key: str(one[key]) for key in keys if one.get(key) is not None} for one in listed]
