"""The caller, and with `all_users_data` everyone else.

Importing `User` from here gives the database snapshot's table.
"""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import Table


class UserSettings(Record):
    ui: dict[str, Any] | None = None


class UserModel(Record):
    id: str
    name: str = ""
    email: str = ""
    role: str = "pending"
    settings: UserSettings | None = None


UserResponse = UserNameResponse = UserModel


class UsersTable(Table):
    @awaitable_or_not
    def get_user_by_id(self, id: str) -> UserModel | None:
        return UserModel.of(platform.call("users.get", id=id)) if id else None

    @awaitable_or_not
    def get_user_by_email(self, email: str) -> UserModel | None:
        return UserModel.of(platform.call("users.get", email=email))

    @awaitable_or_not
    def get_users(self, *, skip: int | None = None, limit: int | None = None) -> dict[str, Any]:
        users = UserModel.all(platform.call("users.list"))
        return {"users": users[skip:][:limit], "total": len(users)}

    @awaitable_or_not
    def get_users_by_user_ids(self, user_ids: list[str]) -> list[UserModel]:
        return [user for user in map(self.get_user_by_id, user_ids) if user]

    @awaitable_or_not
    def get_num_users(self) -> int:
        return len(platform.call("users.list"))


Users = UsersTable()
