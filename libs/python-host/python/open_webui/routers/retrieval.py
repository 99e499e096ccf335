"""Gives a file its text. Nothing is indexed, since there are no knowledge bases."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import NotSupported


class ProcessFileForm(Record):
    file_id: str
    content: str | None = None
    collection_name: str | None = None


@awaitable_or_not
def process_file(request: object, form_data: ProcessFileForm, user: object = None) -> Any:
    if form_data.collection_name:
        raise NotSupported("process_file(collection_name=...)")
    text = form_data.content
    file = platform.call("files.update", id=form_data.file_id, text=text, process=text is None)
    if file is None:
        raise FileNotFoundError(form_data.file_id)
    content = file["data"]["content"]
    return {
        "status": True,
        "collection_name": None,
        "filename": file["filename"],
        "content": content,
    }
