"""A plugin's `Valves` or `UserValves`. No error from here repeats a value."""

import contextlib
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from penstock_host.encoding import JsonObject, plain
from penstock_host.faults import Fault
from penstock_host.plugin.state import copy_containers


class ValveSet:
    def __init__(self, owner: object, name: str) -> None:
        model = getattr(owner, name, None)
        if model is not None and not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise Fault("plugin_error", f"`{name}` must be a subclass of pydantic.BaseModel.")
        self._name = name
        self._model: type[BaseModel] | None = model
        self._latest: tuple[JsonObject, BaseModel] | None = None
        self._defaults: JsonObject = {}

    def adopt_defaults(self, constructed: object) -> None:
        """Takes the values that the plugin gave these valves in place of their class's defaults."""
        if isinstance(constructed, BaseModel):
            self._model = model = type(constructed)
            self._defaults = {
                _keys(name, field)[0]: getattr(constructed, name)
                for name, field in model.model_fields.items()
                if name in constructed.model_fields_set
            }

    def schema(self) -> JsonObject | None:
        if self._model is None:
            return None
        schema = self._model.model_json_schema(schema_generator=_WithFieldNames)
        for key in self._defaults.keys() & schema.get("properties", {}).keys():
            schema["properties"][key]["default"] = plain(self._defaults[key])
            if key in schema.get("required", ()):
                schema["required"].remove(key)
        return schema

    def method(self, name: str) -> Any:
        return getattr(self._model, name, None)

    def build(self, values: JsonObject) -> BaseModel | None:
        """Validates only when the values change. Each caller gets a copy that it may edit."""
        if self._model is None:
            return None
        if self._latest is None or self._latest[0] != values:
            self._latest = values, self._validate(self._model, values)
        valves = self._latest[1].model_copy()
        vars(valves).update(copy_containers(vars(valves)))
        return valves

    def check(self, values: JsonObject) -> JsonObject:
        """Returns the valid values that were supplied, keyed as the schema is."""
        if self._model is None:
            raise Fault("invalid_valves", f"The plugin has no {self._name}.")
        valves = self._validate(self._model, values)
        supplied = {}
        for name, field in self._model.model_fields.items():
            keys, parsed = _keys(name, field), getattr(valves, name)
            given = next((values[key] for key in keys if values.get(key) is not None), None)
            # What was given is kept, since a dump would mask secrets and apply serializers.
            if given is not None:
                is_coerced = isinstance(parsed, int | float) and type(parsed) is not type(given)
                supplied[keys[0]] = parsed if is_coerced else given
        return supplied

    @contextlib.contextmanager
    def tolerating_unset(self, stored: JsonObject) -> Iterator[None]:
        """Lets `self.Valves()` succeed in a constructor, though some valves are required."""
        model = self._model
        if model is None:
            yield
            return
        initialise = model.__init__

        def lenient(valves: BaseModel, /, **given: Any) -> None:
            for values in (given, given | stored):
                with contextlib.suppress(ValidationError):
                    initialise(valves, **values)
                    return valves.model_fields_set.difference_update(values.keys() - given.keys())
            blanks: JsonObject = {
                name: "" if field.annotation is str else None
                for name, field in model.model_fields.items()
                if field.is_required()
            }
            unchecked = model.model_construct(set(given), **blanks | given)
            return valves.__setstate__(unchecked.__getstate__())

        model.__init__ = lenient  # type: ignore[method-assign]
        try:
            yield
        finally:
            model.__init__ = initialise  # type: ignore[method-assign]

    def _validate(self, model: type[BaseModel], values: JsonObject) -> BaseModel:
        given = {key: value for key, value in values.items() if value is not None}
        try:
            merged = _as_expected_by(model, self._defaults) | _as_expected_by(model, given)
            return model.model_validate(copy_containers(merged))
        except ValidationError as error:
            problems = "; ".join(
                f"{next(iter(problem['loc']), self._name)}: {_without(given, problem['msg'])}"
                for problem in error.errors()
            )
        except Exception as error:
            problems = f"a validator raised {type(error).__name__}"
        raise Fault("invalid_valves", f"{self._name} are unset or invalid. {problems}")


class _WithFieldNames(GenerateJsonSchema):
    """Gives an aliased field's own name too, which may be what shows it to be a secret."""

    def model_schema(self, schema: ModelSchema) -> JsonObject:
        described = super().model_schema(schema)
        properties = described.get("properties", {})
        for name, field in schema["cls"].model_fields.items():
            key = _keys(name, field)[0]
            if key != name and key in properties:
                properties[key]["x-field-name"] = name
        return described


def _keys(name: str, field: FieldInfo) -> list[str]:
    """All that a field answers to, starting with its key in the schema."""
    alias = field.validation_alias
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return [key for key in (*aliases, name) if isinstance(key, str)]


def _as_expected_by(model: type[BaseModel], values: JsonObject) -> JsonObject:
    """A valve can be set by any of its keys. Older pydantic, which plugins pin, takes only one."""
    by_alias = model.model_config.get("validate_by_alias", True)
    renamed = dict(values)
    for name, field in model.model_fields.items():
        keys = _keys(name, field)
        if given := [renamed.pop(key) for key in keys if key in renamed]:
            renamed[keys[0] if by_alias else name] = given[0]
    return renamed


def _without(value: object, message: str) -> str:
    """A validator's own message may quote what it refused."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            message = _without(item, message)
    elif len(text := str(value)) >= 4:
        message = message.replace(text, "***").replace(repr(text)[1:-1], "***")
    return message
