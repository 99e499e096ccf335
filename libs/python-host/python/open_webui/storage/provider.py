"""Keeps bytes in the sandbox. `Files.insert_new_file` takes them to the platform."""

from typing import BinaryIO

from open_webui._standin import local_files
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.unsupported import Table


class StorageTable(Table):
    @awaitable_or_not
    def upload_file(self, file: BinaryIO, filename: str, tags: object = None) -> tuple[bytes, str]:
        content = file.read()
        path = local_files.new_path(filename)
        path.write_bytes(content)
        return content, str(path)

    @awaitable_or_not
    def get_file(self, file_path: str) -> str:
        """A file's `path` is already a local copy."""
        return file_path


Storage = StorageTable()
