"""This chat's files, and with `user_data` or `all_users_data` the others.

Importing `File` from here gives the database snapshot's table.
"""

import base64
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from open_webui._standin import local_files, platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import Table


class FileForm(Record):
    id: str
    filename: str
    path: str | None = None
    data: dict[str, Any] | None = None
    meta: dict[str, Any] | None = None


class FileModel(Record):
    id: str
    filename: str
    _copy: Path | None = PrivateAttr(None)

    @property
    def path(self) -> str:
        """A copy in the sandbox, fetched when it is first asked for."""
        if self._copy is None or not self._copy.exists():
            copy = local_files.new_path(self.filename)
            platform.download(self.id, copy)
            self._copy = copy
        return str(self._copy)


FileModelResponse = FileMetadataResponse = FileModel


def store(filename: str, content: bytes, **fields: object) -> FileModel:
    encoded = base64.b64encode(content).decode()
    return FileModel(**platform.call("files.create", filename=filename, base64=encoded, **fields))


class FilesTable(Table):
    @awaitable_or_not
    def insert_new_file(self, user_id: str, form_data: FileForm) -> FileModel:
        """The file belongs to the caller, whatever `user_id` says."""
        meta, text = form_data.meta or {}, (form_data.data or {}).get("content")
        path = form_data.path or meta.get("path")
        content = Path(path).read_bytes() if path else (text or "").encode()
        name, media_type = meta.get("name") or form_data.filename, meta.get("content_type")
        return store(name, content, id=form_data.id, content_type=media_type, meta=meta, text=text)

    @awaitable_or_not
    def get_file_by_id(self, id: str) -> FileModel | None:
        return FileModel.of(platform.call("files.get", id=id)) if id else None

    get_file_metadata_by_id = get_file_by_id

    @awaitable_or_not
    def get_file_by_id_and_user_id(self, id: str, user_id: str) -> Any:
        file = self.get_file_by_id(id)
        return file if file and file.user_id == user_id else None

    @awaitable_or_not
    def get_files_by_ids(self, ids: list[str]) -> list[FileModel]:
        return [file for file in map(self.get_file_by_id, ids) if file]

    @awaitable_or_not
    def get_files(self) -> list[FileModel]:
        return FileModel.all(platform.call("files.list"))

    @awaitable_or_not
    def get_files_by_user_id(self, user_id: str) -> list[FileModel]:
        return FileModel.all(platform.call("files.list", user_id=user_id))

    @awaitable_or_not
    def update_file_data_by_id(self, id: str, data: dict[str, Any]) -> FileModel | None:
        return FileModel.of(platform.call("files.update", id=id, text=data.get("content")))

    @awaitable_or_not
    def update_file_metadata_by_id(self, id: str, meta: dict[str, Any]) -> FileModel | None:
        return FileModel.of(platform.call("files.update", id=id, meta=meta))

    @awaitable_or_not
    def delete_file_by_id(self, id: str) -> Any:
        return platform.call("files.delete", id=id)


Files = FilesTable()
