"""A filter's hooks. None means "edited in place", except from `stream`, where it drops."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any

from penstock_host.calls.injection import inject
from penstock_host.calls.pipelines import hook_arguments
from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject, decode, encode
from penstock_host.faults import fault_of, unusable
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
    batch = _Batch(chunks)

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
    batch = _Batch(chunks)

    def finish(job: Job) -> None:
        turn.report_edits()
        call.end(batch.result, Interrupted() if call.cancelled else job.error)

    job = Job(lambda: batch.run_sync(hook), context.copy(), finish)
    call.interrupt = job.interrupt
    turn.threads.submit(job)
    return True


class _Batch:
    """Chunks on their way through a stream hook."""

    def __init__(self, chunks: list[Any]) -> None:
        self._chunks = chunks
        self._untouched = encode(chunks)  # A hook may edit a chunk and then raise.
        self._output: list[Any] = []
        self.result: JsonObject = {"chunks": self._output}

    def run_sync(self, hook: Callable[[object], Any]) -> None:
        for position, chunk in enumerate(self._chunks):
            try:
                self._keep(hook(chunk))
            except Exception as error:
                self._restore(position, error)

    async def run_async(self, hook: Callable[[object], Any]) -> None:
        for position, chunk in enumerate(self._chunks):
            try:
                self._keep(await hook(chunk))
            except Exception as error:
                self._restore(position, error)

    def _keep(self, result: object) -> None:
        if not result:
            return
        chunks = result if isinstance(result, list) else [result]
        for chunk in chunks:
            if not isinstance(chunk, dict):
                raise unusable("`stream`", chunk, "a dict")
        self._output += chunks

    def _restore(self, position: int, error: Exception) -> None:
        chunk = decode(self._untouched)[position]
        self._output.append(chunk)
        # Hooks that read `choices[0]` are common, and trip on the chunk that carries only usage.
        expected = isinstance(error, LookupError) and not chunk.get("choices")
        if not expected and "fault" not in self.result:
            self.result["fault"] = fault_of(error)
