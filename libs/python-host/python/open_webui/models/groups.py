"""The caller's groups, and with `all_users_data` all of them.

Importing `Group` and `GroupMember` from here gives the database snapshot's table.
"""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record, with_id
from open_webui._standin.unsupported import Table


class GroupModel(Record):
    id: str


class GroupsTable(Table):
    @awaitable_or_not
    def get_groups(self, filter: dict[str, Any] | None = None) -> list[GroupModel]:
        member_id = (filter or {}).get("member_id")
        return GroupModel.all(platform.call("groups.list", member_id=member_id))

    get_all_groups = get_groups

    @awaitable_or_not
    def get_groups_by_member_id(self, user_id: str) -> list[GroupModel]:
        return GroupModel.all(platform.call("groups.list", member_id=user_id))

    @awaitable_or_not
    def get_group_by_id(self, id: str) -> Any:
        return with_id(self.get_groups(), id)


Groups = GroupsTable()
