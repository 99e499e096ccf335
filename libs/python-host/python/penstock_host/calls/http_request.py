"""`__request__`: the caller's HTTP request, with the plugin's token in place of their own."""

from collections.abc import Awaitable, Callable
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import URL, State
from starlette.requests import Request
from starlette.routing import Route

from penstock_host.encoding import JsonObject, encode


class _Config:
    def __getattr__(self, name: str) -> object:
        from open_webui._standin.unsupported import NoSuchSetting

        raise NoSuchSetting(f"app.state.config.{name}")


class _AppState(State):
    """Plugins keep things here. Each has it to itself."""

    config = _Config()

    @property
    def MODELS(self) -> dict[str, Any]:  # noqa: N802
        from open_webui._standin import platform

        return {model["id"]: model for model in platform.call("models.list")}


# The route is never served. Plugins ask `url_path_for` about it, to link to their files.
APP = Starlette(routes=[Route("/api/v1/files/{id}/content", print, name="get_file_content_by_id")])
APP.state = _AppState()


class _PluginRequest(Request):
    @property
    def base_url(self) -> URL:
        """Where the token works. Links for people are made from `url`, or are relative."""
        return URL(self.scope["door"]) if self.scope["door"] else super().base_url

    def url_for(self, name: str, /, **params: Any) -> URL:
        return APP.url_path_for(name, **params).make_absolute_url(super().base_url)


def build_request(
    request: JsonObject, body: Callable[[], Awaitable[JsonObject]], capability: JsonObject | None
) -> Request:
    async def receive() -> JsonObject:
        return {"type": "http.request", "body": encode(await body())}

    url = urlsplit(request["url"])
    headers = ({"host": url.netloc} if url.netloc else {}) | request["headers"]
    state = {}
    if capability:
        token = capability["token"]
        headers |= {"authorization": f"Bearer {token}", "cookie": f"token={token}"}
        state["token"] = SimpleNamespace(scheme="Bearer", credentials=token)
    return _PluginRequest(
        {
            "type": "http",
            "app": APP,
            "method": "POST",
            "scheme": url.scheme or "http",
            "path": url.path,
            "query_string": url.query.encode(),
            "headers": [(_latin(name.lower()), _latin(value)) for name, value in headers.items()],
            "client": (request["client"], 0),
            "state": state,
            "door": capability and capability["url"],
        },
        receive,
    )


def _latin(text: str) -> bytes:
    return text.encode("latin-1", errors="replace")
