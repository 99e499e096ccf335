"""Calls a tool, and renders its result as the text that the model reads."""

import re
from typing import Any

from penstock_host.calls.injection import inject
from penstock_host.calls.responses import is_embed, is_response, read_body, show_page
from penstock_host.calls.run_function import call_run
from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject, to_text
from penstock_host.faults import Fault
from penstock_host.wire.session import Call

DATA_URL = re.compile(r"data:[\w.+-]+/[\w.+-]+[;,]")
NO_RESULT = "The tool finished and returned nothing."
IMAGE_SHOWN = "The tool returned an image, which has been sent to the user."
PAGE_SHOWN = "The tool returned a page, which has been sent to the user."


async def run_tool(turn: Turn, params: JsonObject, call: Call) -> object:
    if function := turn.plugin.run:
        return await _render(await call_run(turn, function, params["arguments"], call), call)
    name = params["name"]
    tool = turn.plugin.tools.get(name)
    if tool is None:
        raise Fault("invalid_arguments", f"There is no tool named `{name}`.")
    arguments = tool.arguments(params["arguments"])
    injected = await inject(turn, turn.plugin.entry_point(name), call)
    return await _render(await turn.invoke(name, arguments | injected), call)


async def _render(result: Any, call: Call) -> str:
    match result:
        case None:
            return NO_RESULT
        case str() if result.startswith("data:image/"):
            await _send_files([result], call)
            return IMAGE_SHOWN
        case dict():
            return to_text(result)
        case list():
            await _send_files([item for item in result if _is_file(item)], call)
            return to_text({"results": [item for item in result if not _is_file(item)]})
        case (page, context) if is_embed(page):
            shown = await _render(page, call)
            return shown if context is None else await _render(context, call)
        case tuple() if result:
            return to_text(result[0])
    if is_embed(result):
        return to_text(await show_page(await read_body(result), call) | {"message": PAGE_SHOWN})
    return await read_body(result) if is_response(result) else str(result)


def _is_file(value: object) -> bool:
    return isinstance(value, str) and DATA_URL.match(value) is not None


async def _send_files(urls: list[str], call: Call) -> None:
    files = [
        {"type": "image" if url.startswith("data:image/") else "file", "url": url} for url in urls
    ]
    if files:
        await call.send({"event": {"type": "files", "data": {"files": files}}})
