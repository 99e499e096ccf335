"""`__request__`: the caller's HTTP request, without credentials, and with its body as filtered."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request

from penstock_host.encoding import JsonObject, encode

# Plugins keep things on `request.app.state`. Here, each has it to itself.
APP = Starlette()


def build_request(request: JsonObject, body: Callable[[], Awaitable[JsonObject]]) -> Request:
    async def receive() -> JsonObject:
        return {"type": "http.request", "body": encode(await body())}

    url = urlsplit(request["url"])
    headers = ({"host": url.netloc} if url.netloc else {}) | request["headers"]
    return Request(
        {
            "type": "http",
            "app": APP,
            "method": "POST",
            "scheme": url.scheme or "http",
            "path": url.path,
            "query_string": url.query.encode(),
            "headers": [(_latin(name.lower()), _latin(value)) for name, value in headers.items()],
            "client": (request["client"], 0),
        },
        receive,
    )


def _latin(text: str) -> bytes:
    return text.encode("latin-1", errors="replace")
