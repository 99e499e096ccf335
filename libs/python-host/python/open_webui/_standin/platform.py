"""Calls the platform over HTTP, which unlike the host's channel works with the loop blocked."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from penstock_host.calls.capability import CAPABILITY
from penstock_host.encoding import encode

if TYPE_CHECKING:
    import httpx


def call(operation: str, **params: object) -> Any:
    with _client() as client:
        return _checked(client.post(f"platform/{operation}", content=encode(params))).json()


async def call_async(operation: str, **params: object) -> Any:
    """For what may take long, and must stop when its task is cancelled."""
    async with _client(asynchronous=True) as client:
        return _checked(await client.post(f"platform/{operation}", content=encode(params))).json()


async def stream_events(path: str, body: object) -> AsyncIterator[bytes]:
    """A refusal is raised here, before the first event is asked for."""
    events = _events(path, body)
    await anext(events)
    return events


def download(file_id: str, target: Path) -> None:
    path = f"api/v1/files/{quote(file_id, safe='')}/content"
    with _client() as client, client.stream("GET", path) as response:
        if response.is_error:
            response.read()
        with target.open("wb") as file:
            file.writelines(_checked(response).iter_bytes())


async def _events(path: str, body: object) -> AsyncIterator[bytes]:
    async with (
        _client(asynchronous=True) as client,
        client.stream("POST", path, content=encode(body)) as response,
    ):
        if response.is_error:
            await response.aread()
        _checked(response)
        yield b""
        # Plugins parse each piece as one whole event.
        rest = b""
        async for piece in response.aiter_bytes():
            *events, rest = (rest + piece).split(b"\n\n")
            for event in events:
                yield event + b"\n\n"


def _client(*, asynchronous: bool = False) -> Any:
    import httpx  # Slow to import, and loading a plugin does not need it.

    capability = CAPABILITY.get()
    if capability is None:
        raise PermissionError("The platform's data is within reach only during a turn.")
    return (httpx.AsyncClient if asynchronous else httpx.Client)(
        base_url=capability["url"],
        headers={"authorization": f"Bearer {capability['token']}"},
        timeout=None,
        trust_env=False,
        verify=False,  # There is no TLS on loopback, and loading certificates is slow.
    )


def _checked(response: "httpx.Response") -> "httpx.Response":
    if not response.is_error:
        return response
    from fastapi import HTTPException

    raise HTTPException(response.status_code, response.json()["detail"])
