"""
title: Name redaction
description: Masks the names of people, places and organisations with a local model.
requirements: onnxruntime-gpu, tokenizers<1, huggingface-hub, numpy
pool: gpu
"""

import asyncio
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
from huggingface_hub import snapshot_download
from pydantic import BaseModel, Field
from tokenizers import Encoding, Tokenizer  # Version 1 no longer says where a token lies.

FILES = ["model.onnx", "tokenizer.json", "config.json"]
WINDOW_TOKENS = 512
OVERLAP_TOKENS = 64
CPU_THREADS = 2

Span = tuple[int, int, str]


class Recogniser:
    """A token classifier in ONNX, on CUDA where there is a GPU and on the CPU otherwise."""

    def __init__(self, name: str) -> None:
        self.name = name
        model, tokenizer, config = files_of(name)
        self._labels: dict[str, str] = json.loads(config.read_text()).get("id2label", {})
        if "O" not in self._labels.values():
            raise ValueError(f"{name} is not a model that labels named entities")
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW_TOKENS, stride=OVERLAP_TOKENS)

        # Or it would report to its maker, and the audit would show each refused connection.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = CPU_THREADS
        providers = ["CPUExecutionProvider"]
        if os.path.exists("/dev/nvidiactl"):
            onnxruntime.preload_dlls()
            providers.insert(0, "CUDAExecutionProvider")
        self._session = onnxruntime.InferenceSession(model, options, providers=providers)
        print(f"Loaded {name} on {self._session.get_providers()[0]}")

    def mask(self, text: str, kinds: list[str]) -> str:
        first = self._tokenizer.encode(text)
        spans = {span for window in [first, *first.overflowing] for span in self._words(window)}
        pieces: list[str] = []
        done, last_kind = 0, ""
        for start, end, kind in sorted(span for span in spans if span[2] in kinds):
            between = text[done:start]
            if kind != last_kind or between.strip():
                pieces += [between, f"[{kind}]"]
            done, last_kind = max(done, end), kind
        return "".join([*pieces, text[done:]])

    def _words(self, window: Encoding) -> Iterator[Span]:
        """Whole words, since a model may recognise only one piece of a rare name."""
        columns = {
            "input_ids": window.ids,
            "attention_mask": window.attention_mask,
            "token_type_ids": window.type_ids,
        }
        names = [wanted.name for wanted in self._session.get_inputs()]
        inputs = {name: numpy.array([columns[name]], dtype=numpy.int64) for name in names}
        scores = self._session.run(None, inputs)[0][0]
        for word, best in zip(window.word_ids, scores.argmax(axis=-1), strict=True):
            if word is not None and (label := self._labels[str(best)]) != "O":
                start, end = window.word_to_chars(word)
                yield start, end, label.split("-")[-1]


def files_of(name: str) -> list[Path]:
    """From the pool's folder of models if it is there, and otherwise from Hugging Face."""
    folder = Path(os.environ.get("MODELS_DIR", ""), name)
    if not folder.is_dir():
        patterns = [f"{place}{file}" for place in ("", "onnx/") for file in FILES]
        cache = Path(os.environ.get("DATA_DIR", ""), "huggingface")
        folder = Path(snapshot_download(name, allow_patterns=patterns, cache_dir=cache))
    found = [folder / "onnx" / f if (folder / "onnx" / f).exists() else folder / f for f in FILES]
    if missing := [file.name for file in found if not file.exists()]:
        raise FileNotFoundError(f"{name} has no {' or '.join(missing)}")
    return found


class Pipeline:
    class Valves(BaseModel):
        pipelines: list[str] = Field(
            default=["*"], description="The models whose requests are masked."
        )
        priority: int = 0
        model: str = Field(
            default="dslim/bert-base-NER",
            description="A folder in the pool's models_dir, or a repository on Hugging Face.",
        )
        kinds: list[str] = Field(default=["PER", "LOC", "ORG"], description="The labels to mask.")

    def __init__(self) -> None:
        self.type = "filter"
        self.name = "Name redaction"
        self.valves = self.Valves()

    async def on_startup(self) -> None:
        self.recogniser = await asyncio.to_thread(Recogniser, self.valves.model)

    async def on_valves_updated(self) -> None:
        if self.recogniser.name != self.valves.model:
            await self.on_startup()

    async def inlet(self, body: dict[str, Any], user: object = None) -> dict[str, Any]:
        for message in body["messages"]:
            content = message.get("content")
            if isinstance(content, str):
                message["content"] = await self._mask(content)
            for part in content if isinstance(content, list) else []:
                if part.get("type") == "text":
                    part["text"] = await self._mask(part["text"])
        return body

    async def _mask(self, text: str) -> str:
        return await asyncio.to_thread(self.recogniser.mask, text, self.valves.kinds)
