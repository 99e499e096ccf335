"""With `user_data`, the memories of the user whose turn it is."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record, with_id
from open_webui._standin.unsupported import Table


class MemoryModel(Record):
    id: str
    content: str


def change(action: str, **fields: object) -> MemoryModel | None:
    return MemoryModel.of(platform.call("memories.change", action=action, **fields))


class MemoriesTable(Table):
    @awaitable_or_not
    def get_memories_by_user_id(self, user_id: str | None) -> list[MemoryModel]:
        return MemoryModel.all(platform.call("memories.list", user_id=user_id))

    @awaitable_or_not
    def get_memory_by_id(self, id: str) -> Any:
        return with_id(self.get_memories_by_user_id(None), id)

    @awaitable_or_not
    def insert_new_memory(
        self, user_id: str, content: str, memory_type: str | None = None, path: str | None = None
    ) -> MemoryModel | None:
        return change("add", user_id=user_id, content=content, type=memory_type, path=path)

    @awaitable_or_not
    def update_memory_by_id_and_user_id(
        self, id: str, user_id: str, content: str
    ) -> MemoryModel | None:
        return change("replace", id=id, user_id=user_id, content=content)

    @awaitable_or_not
    def delete_memory_by_id_and_user_id(self, id: str, user_id: str | None = None) -> bool:
        return change("remove", id=id, user_id=user_id) is not None

    delete_memory_by_id = delete_memory_by_id_and_user_id


Memories = MemoriesTable()
