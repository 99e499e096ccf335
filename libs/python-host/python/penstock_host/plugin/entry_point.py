"""How one of a plugin's methods wants to be called."""

import inspect
from collections.abc import Callable
from typing import Any


class EntryPoint:
    def __init__(self, method: Callable[..., Any]) -> None:
        parameters = inspect.signature(method).parameters.values()
        self.takes_any_keyword = any(one.kind is one.VAR_KEYWORD for one in parameters)
        named = [
            parameter
            for parameter in parameters
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        self.injected = [parameter for parameter in named if parameter.name.startswith("__")]
        self.ordinary = [parameter for parameter in named if parameter not in self.injected]
        self.is_async = _is_async(method) or _is_async(inspect.unwrap(method))
        self._names = [parameter.name for parameter in self.ordinary]

    def payload_name(self, usual: str) -> str:
        """Authors call the payload what they like: `stream(event)`, `stream(chunk)`."""
        return usual if usual in self._names or not self._names else self._names[0]


def _is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
