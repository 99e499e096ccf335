"""Reads the Starlette responses that plugins return, and shows those that are pages."""

import codecs
import sys
from collections.abc import AsyncIterator
from typing import Any

from penstock_host.encoding import JsonObject
from penstock_host.wire.session import Call


def is_response(value: object) -> bool:
    """A plugin that never imported Starlette cannot have returned one of its responses."""
    responses = sys.modules.get("starlette.responses")
    return responses is not None and isinstance(value, responses.Response)


def is_embed(value: Any) -> bool:
    return is_response(value) and "inline" in value.headers.get("content-disposition", "").lower()


def text_decoder() -> codecs.IncrementalDecoder:
    """Bytes may be cut in the middle of a character."""
    return codecs.getincrementaldecoder("utf-8")(errors="replace")


async def stream_body(response: Any) -> AsyncIterator[str]:
    if not hasattr(response, "body_iterator"):
        yield bytes(response.body).decode(errors="replace")
        return
    decoder = text_decoder()
    async for piece in response.body_iterator:
        if text := piece if isinstance(piece, str) else decoder.decode(bytes(piece)):
            yield text


async def read_body(response: Any) -> str:
    return "".join([text async for text in stream_body(response)])


async def show_page(html: str, call: Call) -> JsonObject:
    """Gives what Open WebUI reports in the page's place."""
    await call.send({"event": {"type": "embeds", "data": {"embeds": [html]}}})
    return {"status": "success", "code": "ui_component"}
