"""Calls a pipe, and sends whatever it returns as the protocol's `pipeOutput` items."""

import json
from codecs import IncrementalDecoder
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from contextvars import copy_context
from typing import Any

from pydantic import BaseModel

from penstock_host.calls.injection import inject, tool_callable
from penstock_host.calls.pipelines import pipe_arguments
from penstock_host.calls.responses import is_response, read_body, stream_body, text_decoder
from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject
from penstock_host.faults import Fault, unusable
from penstock_host.wire.session import WINDOW_BYTES, Call

END = object()


async def list_models(turn: Turn, params: None, call: Call) -> object:
    name = turn.plugin.model_list or "pipes"
    models = getattr(turn.instance, name, [])
    if callable(models):
        models = await turn.invoke(name, await inject(turn, turn.plugin.entry_point(name)))
    if not isinstance(models, list | tuple) or not all(map(_is_model, models)):
        raise unusable(f"`{name}`", models, "a list of dicts that each have an `id`")
    prefix = getattr(turn.instance, "name", None) or ""
    return [
        {**model, "id": str(model["id"]), "name": f"{prefix}{model.get('name', model['id'])}"}
        for model in models
    ]


def _is_model(value: object) -> bool:
    return isinstance(value, dict) and "id" in value


async def run_pipe(turn: Turn, params: JsonObject, call: Call) -> object:
    body, task = params["body"], params["task"]
    entry_point = turn.plugin.entry_point("pipe")
    tools = {
        name: {**tool, "callable": tool_callable(turn, name)}
        for name, tool in params["tools"].items()
    }
    arguments = await inject(
        turn,
        entry_point,
        call,
        __tools__=tools,
        __task__=task,
        __task_body__=body if task else None,
    )
    is_pipeline = turn.plugin.style == "pipeline"
    payload = (
        pipe_arguments(turn, body) if is_pipeline else {entry_point.payload_name("body"): body}
    )
    result = await turn.invoke("pipe", payload | arguments)
    match result:
        case None:
            pass
        case str():
            await call.send({"text": result})
        case bytes():
            await call.send({"text": result.decode(errors="replace")})
        case dict() | BaseModel():
            await call.send({"json": result})
        case AsyncIterable():
            await _send_async(result, call)
        case Iterable():
            await _send_from_thread(turn, result, call)
        case _ if is_response(result):
            await _send_response(result, call)
        case _:
            raise unusable("`pipe`", result, "text, a dict, an iterator or a response")
    return None


def _output_of(item: object, decoder: IncrementalDecoder) -> JsonObject:
    if isinstance(item, dict | BaseModel):
        return {"json": item}
    return {"line": decoder.decode(item) if isinstance(item, bytes) else str(item)}


async def _send_async(items: AsyncIterable[object], call: Call) -> None:
    decoder = text_decoder()
    try:
        async for item in items:
            if item is not None:
                await call.send(_output_of(item, decoder))
    finally:
        if isinstance(items, AsyncGenerator):
            await items.aclose()


async def _send_from_thread(turn: Turn, items: Iterable[object], call: Call) -> None:
    """One thread iterates for a whole window, as a job for each item would cost many times more."""
    iterator, context, decoder = iter(items), copy_context(), text_decoder()
    lines: deque[bytes] = deque()

    def deliver() -> None:
        while lines:
            call.push(lines.popleft())

    def fill_window() -> bool:
        size = 0
        while size < WINDOW_BYTES and (item := next(iterator, END)) is not END:
            if item is not None:
                lines.append(line := call.encode(_output_of(item, decoder)))
                size += len(line)
                if len(lines) == 1:
                    turn.session.loop.call_soon_threadsafe(deliver)
        return size >= WINDOW_BYTES

    try:
        while await turn.threads.run(fill_window, context):
            deliver()
            await call.keep_pace()
    finally:
        deliver()
        if isinstance(iterator, Generator):
            await turn.threads.run(iterator.close, context)


async def _send_response(response: Any, call: Call) -> None:
    media_type = response.headers.get("content-type", "").lower()
    try:
        if 400 <= response.status_code <= 599:
            raise Fault("plugin_error", await read_body(response), status=int(response.status_code))
        if media_type.startswith("application/json"):
            document = json.loads(text := await read_body(response))
            await call.send({"json": document} if isinstance(document, dict) else {"text": text})
            return
        form = "sse" if media_type.startswith("text/event-stream") else None
        async for text in stream_body(response):
            # Many pipes relay an event stream without saying that it is one.
            form = form or ("sse" if text.startswith("data:") else "text")
            await call.send({form: text})
    finally:
        if response.background:
            await response.background()
