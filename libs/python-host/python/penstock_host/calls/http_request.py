"""`__request__`: the caller's HTTP request, without its body or credentials."""

from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request

from penstock_host.encoding import JsonObject

# Plugins keep things on `request.app.state`. Here, each has it to itself.
APP = Starlette()


def build_request(request: JsonObject) -> Request:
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
        }
    )


def _latin(text: str) -> bytes:
    return text.encode("latin-1", errors="replace")
