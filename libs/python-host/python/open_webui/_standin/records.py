"""The platform's records, as the Pydantic models that plugins expect."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """The platform gives each its shape, so fields are declared only where plugins make one."""

    model_config = ConfigDict(extra="allow", protected_namespaces=(), from_attributes=True)

    @classmethod
    def of(cls, record: dict[str, Any] | None) -> Self | None:
        return None if record is None else cls(**record)

    @classmethod
    def all(cls, records: list[dict[str, Any]]) -> list[Self]:
        return [cls(**record) for record in records]


def with_id(records: list[Any], wanted: str) -> Any:
    return next((record for record in records if record.id == wanted), None)
