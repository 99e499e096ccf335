"""Turns the public methods of `Tools` into specs for the model, and checks its arguments."""

import ast
import inspect
import json
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from penstock_host.encoding import JsonObject
from penstock_host.faults import Fault
from penstock_host.plugin.entry_point import EntryPoint
from penstock_host.plugin.tool_schema import simplify

DOCSTRING_FIELDS = re.compile(r"^\s*:(?:param|return)", re.MULTILINE)
# `:param [type] name: text`, which runs until a blank line or the next field.
PARAMETER_NOTE = re.compile(r":param (?:[^:\n]* )?(\w+) *:(.*(?:\n *[^:\s].*)*)")
Untyped = Annotated[Any, Field(json_schema_extra={"type": "string"})]


class Tool:
    def __init__(self, name: str, method: Callable[..., Any], namespace: dict[str, Any]) -> None:
        docstring = inspect.getdoc(method) or ""
        self._parameters = EntryPoint(method).ordinary
        self._model = _arguments_model(self._parameters, _parameter_notes(docstring), namespace)
        self.spec = {
            "name": name,
            "description": DOCSTRING_FIELDS.split(docstring)[0].strip() or name,
            "parameters": simplify(self._model.model_json_schema()),
        }

    def arguments(self, text: str) -> JsonObject:
        """Only declared parameters come through, so a model can never supply `__user__`."""
        fields = self._model.model_fields.values()
        parsed = parse_arguments(text)
        given = {
            field.alias: parsed[field.alias]
            for field in fields
            if field.alias in parsed and (parsed[field.alias] is not None or field.is_required())
        }
        try:
            checked = self._model.model_validate(given)
        except ValidationError as error:
            raise invalid_arguments(error) from None

        arguments = {}
        for parameter, (_, value) in zip(self._parameters, checked, strict=True):
            if parameter.name in given:
                arguments[parameter.name] = _as_json(value, given[parameter.name])
            elif isinstance(parameter.default, FieldInfo):
                arguments[parameter.name] = value
        return arguments


def find_tools(instance: object, module: dict[str, Any]) -> tuple[dict[str, Tool], list[str]]:
    """Returns the tools, and a warning for each method that cannot be one."""
    tools, warnings = {}, []
    namespace = {**vars(type(instance)), **module}
    for name in dir(instance):
        if name.startswith("_") or not inspect.isroutine(inspect.getattr_static(instance, name)):
            continue
        try:
            tools[name] = Tool(name, getattr(instance, name), namespace)
        except Exception as error:
            reason = str(error).partition("\n")[0]
            warnings.append(f"`{name}` is not offered as a tool: {reason}")
    return tools, warnings


def _parameter_notes(docstring: str) -> dict[str, str]:
    # Read here, because the library gives up on a whole docstring for one malformed line.
    notes = PARAMETER_NOTE.findall(docstring)
    if not notes:
        import docstring_parser  # For Google's and NumPy's styles. Most plugins never load it.

        notes = [(p.arg_name, p.description) for p in docstring_parser.parse(docstring).params]
    return {name: " ".join(text.split()) for name, text in notes if text}


def _arguments_model(
    parameters: list[inspect.Parameter], notes: dict[str, str], namespace: dict[str, Any]
) -> type[BaseModel]:
    written = {p.name: p.annotation for p in parameters if p.annotation is not p.empty}
    hints = get_type_hints(SimpleNamespace(__annotations__=written), namespace, include_extras=True)
    fields: dict[str, Any] = {}
    for position, parameter in enumerate(parameters):
        default = ... if parameter.default is parameter.empty else parameter.default
        extras = [default if isinstance(default, FieldInfo) else Field(default)]
        if parameter.name in notes:
            extras.append(Field(description=notes[parameter.name]))
        # Aliased, because a parameter may have a name that a field may not: `json`, `_id`.
        extras.append(Field(alias=parameter.name))
        fields[f"field_{position}"] = Annotated[hints.get(parameter.name, Untyped), *extras]
    # Not `create_model`, which takes no bare `Annotated` in the older pydantic that plugins pin.
    body = {"__annotations__": fields, "model_config": ConfigDict(coerce_numbers_to_str=True)}
    return type("Arguments", (BaseModel,), {"__module__": __name__, **body})


def invalid_arguments(error: ValidationError) -> Fault:
    problems = (f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors())
    return Fault("invalid_arguments", "; ".join(problems))


def parse_arguments(text: str) -> JsonObject:
    try:
        value = json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError) as error:
        try:
            value = ast.literal_eval(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise Fault("invalid_arguments", f"The arguments are not JSON: {error}") from None
    if not isinstance(value, dict | None):
        raise Fault("invalid_arguments", "The arguments must be a JSON object.")
    return value or {}


def _as_json(checked: Any, given: Any) -> Any:
    """Keeps coercions such as "3" to 3, but not objects: tools expect a model as a dict."""
    if type(checked) in (str, int, float, bool):
        return checked
    if isinstance(given, list) and isinstance(checked, list | tuple) and len(given) == len(checked):
        return list(map(_as_json, checked, given))
    if isinstance(given, dict) and isinstance(checked, dict | BaseModel):
        items = dict(checked)
        return {key: _as_json(items.get(key), item) for key, item in given.items()}
    return given
