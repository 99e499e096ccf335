"""Keeps users and overlapping turns apart, though the plugin is constructed only once.

A turn's `self` is the constructed instance overlaid with its user's own attributes: copies of
the plain containers, and whatever that user's earlier turns assigned.
"""

import copy
import inspect
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple

from penstock_host.faults import Fault

MAX_USERS = 1024
MAPPINGS = (dict, defaultdict, OrderedDict, Counter)
CONTAINERS = {*MAPPINGS, list, deque, set, tuple}
DELETED = object()


class Lease(NamedTuple):
    instance: Any
    release: Callable[[], None]


class SharedState:
    def __init__(self, instance: Any) -> None:
        self._instance = instance

    def lease(self, user: str | None, valves: object) -> Lease:
        if valves is not None:
            self._instance.valves = valves
        return Lease(self._instance, lambda: None)


class PerUserState:
    def __init__(self, instance: Any) -> None:
        if not hasattr(instance, "__dict__"):
            raise Fault("plugin_error", "A class with `__slots__` cannot be copied for each user.")
        self._original = instance
        self._users: OrderedDict[str | None, dict[str, Any]] = OrderedDict()
        self._holding_methods = [
            name for name, value in vars(instance).items() if self._holds_method(value)
        ]
        if hasattr(instance, "__del__"):
            # A discarded copy must not close the clients that it shares with all the others.
            type(instance).__del__ = lambda _: None

    def lease(self, user: str | None, valves: Any) -> Lease:
        own = self._attributes_of(user)
        if valves is not None:
            # Helpers and closures made by the constructor still read the original's valves.
            self._original.valves = copy.copy(valves)
        instance = object.__new__(type(self._original))
        attributes = vars(instance)
        attributes.update(vars(self._original) | own)
        for name in [name for name, value in own.items() if value is DELETED]:
            del attributes[name]
        before = dict(attributes)
        self._rebind_methods(instance)
        if valves is not None:
            instance.valves = before["valves"] = valves

        def keep_assignments() -> None:
            for name in before.keys() | attributes.keys():
                value = attributes.get(name, DELETED)
                if value is not before.get(name, DELETED):
                    own[name] = value
            if valves is not None:
                own.pop("valves", None)

        return Lease(instance, keep_assignments)

    def _attributes_of(self, user: str | None) -> dict[str, Any]:
        if user not in self._users:
            names = (name for name in dir(self._original) if not name.startswith("__"))
            values = {name: inspect.getattr_static(self._original, name, None) for name in names}
            containers = {name: item for name, item in values.items() if type(item) in CONTAINERS}
            self._users[user] = copy_containers(containers)
            if len(self._users) > MAX_USERS:
                self._users.popitem(last=False)
        self._users.move_to_end(user)
        return self._users[user]

    def _rebind_methods(self, instance: object) -> None:
        def rebind(value: Any) -> Any:
            return MethodType(value.__func__, instance) if self._is_method(value) else value

        attributes = vars(instance)
        for name, value in attributes.items():
            if name in self._holding_methods or self._is_method(value):
                attributes[name] = copy_containers(value, rebind)

    def _is_method(self, value: object) -> bool:
        return isinstance(value, MethodType) and type(value.__self__) is type(self._original)

    def _holds_method(self, value: object) -> bool:
        found: list[bool] = []
        copy_containers(value, lambda leaf: found.append(self._is_method(leaf)))
        return any(found)


def copy_containers(root: Any, convert: Callable[[Any], Any] = lambda leaf: leaf) -> Any:
    """A deep copy that stops at anything but a plain container, and keeps aliases and cycles."""
    copies: dict[int, Any] = {}

    def visit(value: Any) -> Any:
        kind = type(value)
        if kind not in CONTAINERS:
            return convert(value)
        if kind is tuple:
            return tuple(map(visit, value))
        if id(value) in copies:
            return copies[id(value)]
        duplicate = copies[id(value)] = value.copy()
        if kind is not set:
            for key, item in list(duplicate.items() if kind in MAPPINGS else enumerate(duplicate)):
                duplicate[key] = visit(item)
        return duplicate

    return visit(root)
