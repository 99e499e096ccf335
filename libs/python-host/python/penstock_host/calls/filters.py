"""A filter's hooks. None means "edited in place", except from `stream`, where it drops."""

from contextvars import copy_context
from typing import Any

from penstock_host.calls.batch import Batch
from penstock_host.calls.injection import inject
from penstock_host.calls.pipelines import hook_arguments
from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject
from penstock_host.faults import unusable
from penstock_host.threads import Interrupted, Job
from penstock_host.wire.session import Call


async def run_hook(turn: Turn, params: JsonObject, call: Call) -> object:
    name, body = params["hook"], params["body"]
    entry_point = turn.plugin.entry_point(name)
    if name == "inlet":
        body["metadata"] = turn.metadata.share()
    arguments = await inject(turn, entry_point, __body__=body)
    if turn.plugin.style == "pipeline":
        arguments |= hook_arguments(turn, entry_point)
    result = await turn.invoke(name, {entry_point.payload_name("body"): body, **arguments})
    result = body if result is None else result
    if not isinstance(result, dict):
        raise unusable(f"`{name}`", result, "a dict")
    if name == "inlet" and isinstance(metadata := result.pop("metadata", None), dict):
        turn.metadata.values.update(metadata)
    return result


async def run_stream(turn: Turn, chunks: list[Any], call: Call) -> object:
    entry_point = turn.plugin.entry_point("stream")
    payload = entry_point.payload_name("event")
    if turn.stream_arguments is None:
        turn.stream_arguments = await inject(turn, entry_point)
    arguments = turn.stream_arguments
    method = turn.instance.stream
    batch = Batch(chunks, turn.envelope)

    def hook(chunk: object) -> Any:
        return method(**{payload: chunk}, **arguments)

    if entry_point.is_async:
        await batch.run_async(hook)
    else:
        await turn.threads.run(lambda: batch.run_sync(hook))
        turn.ready_stream = (hook, copy_context())
    return batch.result


def hurry_stream(turn: Turn, chunks: list[Any], call: Call) -> bool:
    """Later chunks go straight to a thread, as a task for each would cost more than most hooks."""
    if turn.ready_stream is None:
        return False
    hook, context = turn.ready_stream
    batch = Batch(chunks, turn.envelope)

    def finish(job: Job) -> None:
        turn.report_edits()
        call.end(batch.result, Interrupted() if call.cancelled else job.error)

    job = Job(lambda: batch.run_sync(hook), context.copy(), finish)
    call.interrupt = job.interrupt
    turn.threads.submit(job)
    return True
