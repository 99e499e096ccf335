"""Fills in the selects whose `options` names a class method of the valves."""

import inspect
from functools import partial

from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject, plain


async def list_options(turn: Turn, params: JsonObject) -> JsonObject:
    """Makes no instance, so it works while required valves are unset."""
    options = {}
    for name in params["methods"]:
        method = turn.plugin.valves[params["scope"]].method(name)
        if not callable(method):
            continue
        wanted = inspect.signature(method).parameters.keys() & {"__user__", "user"}
        result = await turn.threads.run(partial(method, **dict.fromkeys(wanted, params["user"])))
        listed = await result if inspect.isawaitable(result) else result
        if isinstance(listed, list | tuple):
            options[name] = plain(listed)
    return options
