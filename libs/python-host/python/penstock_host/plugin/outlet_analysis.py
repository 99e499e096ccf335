"""Proves that an outlet changes nothing, so that answers need not be held for it.

Anything not understood counts as an edit.
"""

import ast
from typing import Any

from penstock_host.faults import PLUGIN_FILE
from penstock_host.plugin.entry_point import EntryPoint

Function = ast.FunctionDef | ast.AsyncFunctionDef

LOGGERS = {"log", "logger", "logging", "_log", "_logger"}
LEVELS = {"debug", "info", "warning", "error"}
# Expressions that can only read.
READS = (ast.Constant, ast.Name, ast.JoinedStr, ast.FormattedValue, ast.Load)


def outlet_may_edit(outlet: Any, source: str) -> bool:
    definition = _definition(outlet, source)
    if definition is None or definition.decorator_list:
        return True
    *preamble, last = definition.body
    match last:
        case ast.Return(value=ast.Name(id=name)) if name == EntryPoint(outlet).payload_name("body"):
            return not all(map(_is_harmless, preamble))
    return True


def _definition(method: Any, source: str) -> Function | None:
    """Finds the code that will really run, whatever was inherited or reassigned."""
    code = getattr(method, "__code__", None)
    if code is None or code.co_filename != PLUGIN_FILE or hasattr(method, "__wrapped__"):
        return None
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, Function))
    place = (code.co_name, code.co_firstlineno)
    return next((node for node in functions if (node.name, node.lineno) == place), None)


def _is_harmless(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Expr(value=ast.Call(func=function, args=args, keywords=keywords)):
            values = [*args, *(keyword.value for keyword in keywords)]
            parts = (part for value in values for part in ast.walk(value))
            return _is_logging(function) and all(isinstance(part, READS) for part in parts)
    return False


def _is_logging(function: ast.expr) -> bool:
    match function:
        case ast.Name(id="print"):
            return True
        case ast.Attribute(value=ast.Name(id=owner) | ast.Attribute(attr=owner), attr=level):
            return owner.lower() in LOGGERS and level in LEVELS
    return False
