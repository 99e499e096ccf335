"""A tool that is a module-level `run(input, valves, user_valves, workflow)`, with no class."""

import ast
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError

from penstock_host.encoding import JsonObject
from penstock_host.faults import Fault
from penstock_host.plugin.entry_point import EntryPoint
from penstock_host.plugin.tool_schema import simplify
from penstock_host.plugin.tool_specs import DOCSTRING_FIELDS, invalid_arguments

SUPPLIED = ("valves", "user_valves", "workflow")
DESCRIPTION = re.compile(r"^[ \t]*description[ \t]*:(.*)", re.MULTILINE | re.IGNORECASE)
IMAGE_NAME = re.compile(r"image|img|photo|picture", re.IGNORECASE)
IMAGE_ADVICE = 'For an image in the conversation, write "attached", or "attached:2" for its second.'


def class_around_run(module: dict[str, Any]) -> type | None:
    """Holds `run` and its valves as a `Tools` class would."""
    if not inspect.isfunction(module.get("run")):
        return None
    valves: JsonObject = {name: module.get(name) for name in ("Valves", "UserValves")}
    return type("Tools", (), {"run": staticmethod(module["run"]), "valves": None, **valves})


class RunFunction:
    """The model knows it by the plugin's id, since every such tool would be called `run`."""

    def __init__(self, plugin_id: str, module: dict[str, Any]) -> None:
        run: Callable[..., Any] = module["run"]
        self.parameters = [parameter.name for parameter in EntryPoint(run).ordinary]
        self.input_name = next((name for name in self.parameters if name not in SUPPLIED), None)
        hints: JsonObject = {}
        with suppress(NameError):  # The names below serve when a hint cannot be resolved.
            hints = get_type_hints(run)
        self._output = _first_model(hints.get("return"), module.get("OutputSchema"))
        self._input = _first_model(hints.get(self.input_name or ""), module.get("InputSchema"))
        if self.input_name and not self._input:
            raise Fault("plugin_error", "`run` needs `InputSchema`, a subclass of BaseModel.")

        schema = simplify(self._input.model_json_schema()) if self._input else {}
        fields = schema.get("properties", {})
        self.image_fields = [name for name, field in fields.items() if _is_image(name, field)]
        for name in self.image_fields:
            fields[name]["description"] = f"{fields[name].get('description', '')}\n{IMAGE_ADVICE}"
        self.required: list[str] = schema.get("required", [])
        stated = DESCRIPTION.search(module.get("__doc__") or "")
        docstring = DOCSTRING_FIELDS.split(inspect.getdoc(run) or "")[0].strip()
        self.spec = {
            "name": plugin_id,
            "description": docstring or (stated and stated[1].strip()) or plugin_id,
            "parameters": {"type": "object", "properties": {}, **schema},
        }

    def read_input(self, given: JsonObject) -> BaseModel | None:
        """Models write null for what they mean to leave out."""
        stated = {key: v for key, v in given.items() if v is not None or key in self.required}
        try:
            return self._input.model_validate(stated) if self._input else None
        except ValidationError as error:
            raise invalid_arguments(error) from None

    def read_output(self, result: object) -> object:
        if self._output and isinstance(result, dict):
            result = self._output.model_validate(result)
        return result.model_dump(mode="json") if isinstance(result, BaseModel) else result


def chained_tools(source: str) -> list[str]:
    """The ids that the source spells out, as in `workflow["tools"]["weather"]`."""
    ids = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case (
                ast.Subscript(value=tools, slice=ast.Constant(value=str() as name))
                | ast.Call(
                    func=ast.Attribute(value=tools, attr="get"),
                    args=[ast.Constant(value=str() as name), *_],
                )
            ) if re.search(r"\btools\W*$", ast.unparse(tools)):
                ids.add(name)
    return sorted(ids)


def _first_model(*candidates: object) -> type[BaseModel] | None:
    return next((c for c in candidates if isinstance(c, type) and issubclass(c, BaseModel)), None)


def _is_image(name: str, field: JsonObject) -> bool:
    is_encoded = "base64" in f"{name} {field.get('description')}".lower() or name == "image_data"
    return field.get("type") == "string" and is_encoded and IMAGE_NAME.search(name) is not None
