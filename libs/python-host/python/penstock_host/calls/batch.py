"""Chunks on their way through a stream hook, packed as in libs/protocol/src/packed-chunk.ts."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from penstock_host.encoding import JsonObject, decode, encode
from penstock_host.faults import fault_of, unusable

Packed = str | JsonObject


class Batch:
    def __init__(self, chunks: list[Packed], envelope: JsonObject) -> None:
        self._chunks = chunks
        self._envelope = envelope
        self._untouched = encode(chunks)  # A hook may edit a chunk and then raise.
        self._output: list[Packed] = []
        self.result: JsonObject = {"chunks": self._output}

    def run_sync(self, hook: Callable[[object], Any]) -> None:
        for position, chunk in enumerate(self._chunks):
            try:
                self._keep(hook(self._unpack(chunk)))
            except Exception as error:
                self._restore(position, error)

    async def run_async(self, hook: Callable[[object], Any]) -> None:
        for position, chunk in enumerate(self._chunks):
            try:
                self._keep(await hook(self._unpack(chunk)))
            except Exception as error:
                self._restore(position, error)

    def _keep(self, result: object) -> None:
        if isinstance(result, list):
            self._output += [self._pack(chunk) for chunk in result]
        elif result:
            self._output.append(self._pack(result))

    @cached_property
    def _originals(self) -> list[Packed]:
        originals: list[Packed] = decode(self._untouched)
        return originals

    def _restore(self, position: int, error: Exception) -> None:
        chunk = self._originals[position]
        self._output.append(chunk)
        # Hooks that read `choices[0]` are common, and trip on the chunk that carries only usage.
        expected = isinstance(error, LookupError) and not self._unpack(chunk).get("choices")
        if not expected and "fault" not in self.result:
            self.result["fault"] = fault_of(error)

    def _unpack(self, chunk: Packed) -> JsonObject:
        if isinstance(chunk, str):
            choice = {"index": 0, "delta": {"content": chunk}, "finish_reason": None}
            return {**self._envelope, "choices": [choice]}
        return chunk | self._envelope

    def _pack(self, chunk: object) -> Packed:
        if not isinstance(chunk, dict):
            raise unusable("`stream`", chunk, "a dict")
        if len(chunk) > len(self._envelope) + 1:
            return chunk
        try:
            text = chunk["choices"][0]["delta"]["content"]
        except (LookupError, TypeError):
            return chunk
        return text if isinstance(text, str) and chunk == self._unpack(text) else chunk
