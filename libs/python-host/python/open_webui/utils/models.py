"""The models that the caller may use."""

from typing import Any

from open_webui._standin import platform


async def get_all_models(*_: object, **__: object) -> Any:
    return await platform.call_async("models.list")
