"""An action's button, and the platform's events for an `Event` function."""

from types import SimpleNamespace

from penstock_host.calls.injection import inject
from penstock_host.calls.responses import is_embed, is_response, read_body, show_page
from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject, plain
from penstock_host.wire.session import Call


async def run_action(turn: Turn, params: JsonObject, call: Call) -> object:
    entry_point = turn.plugin.entry_point("action")
    body = params["body"]
    arguments = await inject(turn, entry_point, call, __id__=params["id"], __body__=body)
    result = await turn.invoke("action", {entry_point.payload_name("body"): body, **arguments})

    match result:
        case (page, context) if is_embed(page):
            await show_page(await read_body(page), call)
            return plain(context)
        case tuple((str() as html, dict() as headers)) if _is_inline(headers):
            return await show_page(html, call)
    if is_embed(result):
        return await show_page(await read_body(result), call)
    return await read_body(result) if is_response(result) else plain(result)


async def observe(turn: Turn, event: JsonObject, call: Call) -> object:
    entry_point = turn.plugin.entry_point("event")
    offered = {
        "__id__": turn.plugin.id,
        "__event__": SimpleNamespace(**event, model_dump=lambda **_: dict(event)),
        "__event_id__": event["id"],
        "__event_name__": event["event"],
        "__app__": None,
        "__request__": None,
    }
    arguments = await inject(turn, entry_point, None, **offered)
    if entry_point.takes_any_keyword:
        arguments |= offered
    if entry_point.ordinary or entry_point.takes_any_keyword:
        arguments[entry_point.payload_name("event")] = event
    await turn.invoke("event", arguments)
    return None


def _is_inline(headers: JsonObject) -> bool:
    lowered = {str(name).lower(): str(value).lower() for name, value in headers.items()}
    return "inline" in lowered.get("content-disposition", "")
