"""Lets one function be called with `await` or without.

Open WebUI's data methods became coroutines in 0.9. No single return value suits both kinds of
caller, since `None` cannot be awaited and a proxy is not `None`. So the caller's source decides.
"""

import ast
import asyncio
import functools
import itertools
import linecache
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

TAKES_AWAITABLES = re.compile(
    r"asyncio\.(run|wait)|(.*\.)?(gather|wait_for|shield|as_completed|create_task|ensure_future"
    r"|run_until_complete|run_coroutine_threadsafe)"
)
ASKS_IF_AWAITABLE = re.compile(r"await|coro|async", re.IGNORECASE)
SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)

Position = tuple[int | None, int | None]


def awaitable_or_not(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` blocks, and is run in a thread for a caller that will await it."""

    @functools.wraps(function)
    def call(*arguments: Any, db: object = None, **options: Any) -> Any:
        if _will_await(sys._getframe(1)):
            return asyncio.to_thread(function, *arguments, **options)
        return function(*arguments, **options)

    return call


def _will_await(frame: FrameType | None) -> bool:
    while frame and not frame.f_globals.get("__name__", "").startswith("open_webui"):
        calls = _calls_in(frame.f_code.co_filename)
        position = _position(frame.f_code, frame.f_lasti)
        if position not in calls.returned:
            return position in calls.awaited
        frame = frame.f_back
    return False


def _position(code: CodeType, offset: int) -> Position:
    _, line, _, column = next(itertools.islice(code.co_positions(), offset // 2, None))
    return line, column


@functools.cache
def _calls_in(filename: str) -> "_Calls":
    return _Calls(ast.parse("".join(linecache.getlines(filename))))


class _Calls:
    """Where a file's calls end: those whose result is awaited, and those that pass it on."""

    def __init__(self, tree: ast.Module) -> None:
        self.awaited: set[Position] = set()
        self.returned: set[Position] = set()
        for scope in ast.walk(tree):
            if isinstance(scope, SCOPES):
                self._read(scope)

    def _read(self, scope: ast.AST) -> None:
        nodes = list(_within(scope))
        sources: dict[str, list[ast.expr]] = defaultdict(list)
        awaited: list[ast.expr] = []
        returned = [scope.body] if isinstance(scope, ast.Lambda) else []
        for node in nodes:
            match node:
                case (
                    ast.Assign(targets=[ast.Name(name)], value=value)
                    | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value)
                    | ast.Call(ast.Attribute(ast.Name(name), "append"), [value])
                    | ast.For(target=ast.Name(name), iter=value)
                    | ast.comprehension(target=ast.Name(name), iter=value)
                ):
                    sources[name].append(value)
                case ast.Await(value):
                    awaited.append(value)
                case ast.Call(function, given) if TAKES_AWAITABLES.fullmatch(_name(function)):
                    awaited += given
                case ast.Return(ast.expr() as value) if isinstance(scope, ast.FunctionDef):
                    returned.append(value)
        for name in _awaited_if_need_be(nodes):
            sources.pop(name, None)
        self.awaited.update(_calls_behind(awaited, sources))
        self.returned.update(_calls_behind([v for v in returned if isinstance(v, ast.Call)], {}))


def _within(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, SCOPES):
            pending += ast.iter_child_nodes(node)


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _awaited_if_need_be(nodes: list[ast.AST]) -> Iterator[str]:
    """Code that first asks whether it has to await is content with a plain value."""
    for node in nodes:
        if isinstance(node, ast.If | ast.IfExp):
            names = [n.value for n in ast.walk(node) if isinstance(n, ast.Await)]
            if names and ASKS_IF_AWAITABLE.search(ast.unparse(node.test)):
                yield from map(_name, names)


def _calls_behind(values: list[ast.expr], sources: dict[str, list[ast.expr]]) -> Iterator[Position]:
    while values:
        match value := values.pop():
            case ast.Call():
                yield value.end_lineno, value.end_col_offset
            case ast.Name(name):
                values += sources.pop(name, [])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                values += items
            case ast.Starred(inner) | ast.ListComp(inner) | ast.GeneratorExp(inner):
                values.append(inner)
            case ast.IfExp(_, first, second):
                values += [first, second]
