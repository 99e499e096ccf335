"""The routes that memory plugins call as functions. Their `request` and `user` are not needed."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui.models.memories import Memories, MemoryModel, change

__all__ = ["Memories", "MemoryModel"]


class AddMemoryForm(Record):
    content: str


class MemoryUpdateModel(Record):
    content: str | None = None


class QueryMemoryForm(Record):
    content: str
    k: int | None = 1


@awaitable_or_not
def get_memories(request: object = None, user: object = None) -> Any:
    return Memories.get_memories_by_user_id(None)


@awaitable_or_not
def add_memory(request: object, form_data: AddMemoryForm, user: object = None) -> Any:
    return change("add", **form_data.model_dump())


@awaitable_or_not
def query_memory(request: object, form_data: QueryMemoryForm, user: object = None) -> Record:
    return Record(**platform.call("memories.query", content=form_data.content, k=form_data.k))


@awaitable_or_not
def update_memory_by_id(
    memory_id: str, request: object, form_data: MemoryUpdateModel, user: object = None
) -> Any:
    return change("replace", id=memory_id, **form_data.model_dump())


@awaitable_or_not
def delete_memory_by_id(memory_id: str, *_: object, **__: object) -> Any:
    return Memories.delete_memory_by_id(memory_id)
