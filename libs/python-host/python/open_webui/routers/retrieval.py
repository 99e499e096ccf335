"""Gives a file its text, and with `user_data` adds to knowledge bases and searches them."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record


class ProcessFileForm(Record):
    file_id: str
    content: str | None = None
    collection_name: str | None = None


class QueryCollectionsForm(Record):
    collection_names: list[str]
    query: str
    k: int | None = None


@awaitable_or_not
def process_file(request: object, form_data: ProcessFileForm, user: object = None) -> Any:
    text, collection = form_data.content, form_data.collection_name
    file = platform.call("files.update", id=form_data.file_id, text=text, process=text is None)
    if file is None:
        raise FileNotFoundError(form_data.file_id)
    if collection:
        platform.call("knowledge.addFile", id=collection, file_id=form_data.file_id)
    return {
        "status": True,
        "collection_name": collection,
        "filename": file["filename"],
        "content": file["data"]["content"],
    }


@awaitable_or_not
def query_collection_handler(
    request: object, form_data: QueryCollectionsForm, user: object = None
) -> Any:
    asked = {"knowledge_ids": form_data.collection_names, "query": form_data.query}
    return platform.call("knowledge.search", **asked, count=form_data.k or 5)
