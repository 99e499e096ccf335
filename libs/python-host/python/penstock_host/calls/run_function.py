"""Calls a module-level `run`, with the images that a model cannot write out itself."""

import re
from typing import Any

from penstock_host.calls.injection import inject
from penstock_host.calls.turn import Turn
from penstock_host.calls.workflow import ChainedTools
from penstock_host.encoding import JsonObject
from penstock_host.faults import Fault
from penstock_host.plugin.run_function import RunFunction
from penstock_host.plugin.tool_specs import parse_arguments
from penstock_host.wire.session import Call

ATTACHED = re.compile(r"attached(?::(\d{1,4}))?")
DATA_URL_START = re.compile(r"\Adata:[^,]*;base64,")


async def call_run(turn: Turn, function: RunFunction, text: str, call: Call) -> object:
    given = parse_arguments(text)
    for name in function.image_fields:
        value = given.get(name) or ("attached" if name in function.required else None)
        if isinstance(value, str):
            given[name] = await _image(turn, name, value)

    entry_point = turn.plugin.entry_point("run")
    offered = {
        function.input_name: function.read_input(given),
        "valves": turn.instance.valves,
        "user_valves": turn.user.get("valves"),
        "workflow": {"tools": ChainedTools(turn, is_async=entry_point.is_async)},
    }
    arguments = {name: offered[name] for name in function.parameters if name in offered}
    injected = await inject(turn, entry_point, call)
    return function.read_output(await turn.invoke("run", arguments | injected))


async def _image(turn: Turn, field: str, value: str) -> str:
    """Bare base64, whether that was given, or a data URL, or a reference to an attachment."""
    if reference := ATTACHED.fullmatch(value.strip()):
        images = _images_in(await turn.conversation())
        position = int(reference[1] or len(images))
        if not 1 <= position <= len(images):
            count = f"the conversation has {len(images)} images with their data"
            raise Fault("invalid_arguments", f"{field}: {count}, so there is no such image.")
        value = images[position - 1]
    return DATA_URL_START.sub("", value)


def _images_in(conversation: JsonObject) -> list[str]:
    contents = (message.get("content") for message in conversation.get("messages", []))
    parts = (part for content in contents if isinstance(content, list) for part in content)
    images: list[Any] = [part.get("image_url") for part in parts]
    urls = (image.get("url") if isinstance(image, dict) else image for image in images)
    return [url for url in urls if isinstance(url, str) and DATA_URL_START.match(url)]
