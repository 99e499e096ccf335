"""A plugin's own model calls. They are made as the caller, whichever `user` is passed."""

from typing import Any

from open_webui._standin import platform


async def generate_chat_completion(
    request: Any = None, form_data: Any = None, *_: object, **__: object
) -> Any:
    body = request if isinstance(request, dict) else form_data  # Before 0.5, it came first.
    body = {name: value for name, value in body.items() if name != "metadata"}
    if not body.get("stream"):
        return await platform.call_async("models.complete", **body)
    from starlette.responses import StreamingResponse

    events = await platform.stream_events("api/chat/completions", body)
    return StreamingResponse(events, media_type="text/event-stream")
