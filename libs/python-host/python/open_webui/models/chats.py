"""This chat, and with `user_data` or `all_users_data` the others.

Importing `Chat` from here gives the database snapshot's table.
"""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import Table


class ChatModel(Record):
    id: str
    user_id: str
    title: str
    chat: dict[str, Any]


class ChatForm(Record):
    chat: dict[str, Any]


ChatResponse = ChatModel


class ChatList(list[ChatModel]):
    """Once a list, and later a page with `items` and `total`."""

    @property
    def items(self) -> list[ChatModel]:
        return list(self)

    @property
    def total(self) -> int:
        return len(self)


def _list(**search: object) -> ChatList:
    return ChatList(ChatModel.all(platform.call("chats.list", **search)))


def _edit(id: str, message_id: str, **edit: object) -> ChatModel | None:
    return ChatModel.of(platform.call("chats.editMessage", id=id, message_id=message_id, **edit))


def _messages(chat: ChatModel | None) -> Any:
    return chat and chat.chat["history"]["messages"]


class ChatsTable(Table):
    @awaitable_or_not
    def get_chat_by_id(self, id: str) -> ChatModel | None:
        return ChatModel.of(platform.call("chats.get", id=id or ""))

    @awaitable_or_not
    def get_chat_by_id_and_user_id(self, id: str, user_id: str) -> Any:
        chat = self.get_chat_by_id(id)
        return chat if chat and chat.user_id == user_id else None

    @awaitable_or_not
    def get_chat_title_by_id(self, id: str) -> Any:
        chat = self.get_chat_by_id(id)
        return chat and chat.title

    @awaitable_or_not
    def get_messages_map_by_chat_id(self, id: str) -> Any:
        return _messages(self.get_chat_by_id(id))

    get_messages_by_chat_id = get_messages_map_by_chat_id

    @awaitable_or_not
    def get_message_by_id_and_message_id(self, id: str, message_id: str) -> Any:
        messages = self.get_messages_map_by_chat_id(id)
        return None if messages is None else messages.get(message_id, {})

    @awaitable_or_not
    def get_chats(self, skip: int | None = None, limit: int | None = None) -> ChatList:
        return _list(skip=skip, limit=limit)

    @awaitable_or_not
    def get_chats_by_user_id(
        self, user_id: str, *, skip: int | None = None, limit: int | None = None
    ) -> ChatList:
        return _list(user_id=user_id, skip=skip, limit=limit)

    @awaitable_or_not
    def get_chat_list_by_user_id(
        self, user_id: str, include_archived: bool = False, *, skip: int = 0, limit: int = 50
    ) -> ChatList:
        archived = None if include_archived else False
        return _list(user_id=user_id, archived=archived, skip=skip, limit=limit)

    get_chat_title_id_list_by_user_id = get_chat_list_by_user_id

    @awaitable_or_not
    def get_chats_by_user_id_and_search_text(
        self,
        user_id: str,
        search_text: str,
        include_archived: bool = False,
        skip: int = 0,
        limit: int = 60,
    ) -> ChatList:
        archived = None if include_archived else False
        return _list(user_id=user_id, text=search_text, archived=archived, skip=skip, limit=limit)

    @awaitable_or_not
    def get_pinned_chats_by_user_id(self, user_id: str) -> ChatList:
        return _list(user_id=user_id, pinned=True, archived=False)

    @awaitable_or_not
    def get_archived_chats_by_user_id(self, user_id: str) -> ChatList:
        return _list(user_id=user_id, archived=True)

    @awaitable_or_not
    def insert_new_chat(self, *arguments: Any, **named: Any) -> ChatModel:
        """Later versions put an id first. The platform chooses its own."""
        given = [*arguments, *(named[name] for name in ("user_id", "form_data") if name in named)]
        user_id, form = given[-2:]
        return ChatModel(**platform.call("chats.create", user_id=user_id, chat=form.chat))

    @awaitable_or_not
    def update_chat_by_id(self, id: str, chat: dict[str, Any]) -> ChatModel | None:
        return ChatModel.of(platform.call("chats.update", id=id, chat=chat))

    @awaitable_or_not
    def update_chat_title_by_id(self, id: str, title: str) -> Any:
        return self.update_chat_by_id(id, {"title": title})

    @awaitable_or_not
    def update_chat_tags_by_id(self, id: str, tags: list[str], user: object = None) -> Any:
        return ChatModel.of(platform.call("chats.update", id=id, tags=tags))

    @awaitable_or_not
    def upsert_message_to_chat_by_id_and_message_id(
        self, id: str, message_id: str, message: dict[str, Any]
    ) -> ChatModel | None:
        return _edit(id, message_id, set=message)

    @awaitable_or_not
    def add_message_status_to_chat_by_id_and_message_id(
        self, id: str, message_id: str, status: dict[str, Any]
    ) -> ChatModel | None:
        return _edit(id, message_id, append={"statusHistory": [status]})

    @awaitable_or_not
    def add_message_files_by_id_and_message_id(
        self, id: str, message_id: str, files: list[dict[str, Any]]
    ) -> Any:
        messages = _messages(_edit(id, message_id, append={"files": files}))
        return messages and messages.get(message_id, {}).get("files")

    @awaitable_or_not
    def delete_chat_by_id(self, id: str) -> Any:
        return platform.call("chats.delete", id=id)

    @awaitable_or_not
    def delete_chat_by_id_and_user_id(self, id: str, user_id: str) -> bool:
        return bool(self.get_chat_by_id_and_user_id(id, user_id) and self.delete_chat_by_id(id))


Chats = ChatsTable()
