"""Uploads on the caller's behalf."""

import json
from typing import Any

from open_webui._standin.awaiting import awaitable_or_not
from open_webui.models.files import FileModel, Files, store

__all__ = ["Files", "upload_file", "upload_file_handler"]


@awaitable_or_not
def upload_file_handler(
    request: object, file: Any, metadata: Any = None, process: bool = True, *_: Any, **__: Any
) -> FileModel:
    data = json.loads(metadata) if isinstance(metadata, str) else metadata
    fields = {"content_type": file.content_type, "meta": {"data": data or {}}, "process": process}
    return store(file.filename, file.file.read(), **fields)


@awaitable_or_not
def upload_file(request: object, *arguments: Any, **options: Any) -> Any:
    """Some versions take background tasks before the file."""
    if arguments and not hasattr(arguments[0], "file"):
        arguments = arguments[1:]
    return upload_file_handler(request, *arguments, **options)
