"""Open WebUI's tables, over the columns that a snapshot has."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, Integer, String
from sqlalchemy.orm import declarative_base


def _construct(row: object, **fields: object) -> None:
    """Plugins write `User(**__user__)`, with fields that are no columns."""
    for name, value in fields.items():
        setattr(row, name, value)


Base: Any = declarative_base(constructor=_construct)


def _table(name: str, table: str, /, **types: Any) -> Any:
    columns = {key: Column(kind) for key, kind in types.items()}
    identity = {"__tablename__": table, "id": Column(String, primary_key=True)}
    return type(name, (Base,), identity | columns)


TIMES = {"created_at": Integer, "updated_at": Integer}

User = _table(
    "User",
    "user",
    name=String,
    email=String,
    role=String,
    is_active=Boolean,
    last_active_at=Integer,
    **TIMES,
)
Group = _table("Group", "group", user_id=String, name=String, description=String, **TIMES)
GroupMember = _table("GroupMember", "group_member", group_id=String, user_id=String)
Chat = _table(
    "Chat",
    "chat",
    user_id=String,
    title=String,
    archived=Boolean,
    pinned=Boolean,
    meta=JSON,
    **TIMES,
)
File = _table("File", "file", user_id=String, filename=String, hash=String, meta=JSON, **TIMES)
