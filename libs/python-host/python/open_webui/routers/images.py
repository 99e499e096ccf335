"""Stores the images that plugins make."""

import base64
import mimetypes
from typing import Any

from open_webui._standin.awaiting import awaitable_or_not
from open_webui.models.files import FileModel, store


def load_b64_image_data(b64_str: str) -> tuple[bytes, str]:
    header, _, encoded = b64_str.rpartition(",")
    media_type = header.removeprefix("data:").partition(";")[0] or "image/png"
    return base64.b64decode(encoded), media_type


@awaitable_or_not
def get_image_data(data: str, headers: Any = None, **_: object) -> tuple[bytes, str]:
    """An address is fetched by the plugin itself, and so needs its egress grant."""
    if not data.startswith(("http://", "https://")):
        return load_b64_image_data(data)
    import httpx

    response = httpx.get(data, headers=headers, follow_redirects=True, timeout=60)
    response.raise_for_status()
    return response.content, response.headers["content-type"]


@awaitable_or_not
def upload_image(
    request: Any, image_data: bytes, content_type: str, metadata: object, user: object = None
) -> tuple[FileModel, str]:
    name = f"generated-image{mimetypes.guess_extension(content_type) or '.png'}"
    file = store(name, image_data, content_type=content_type, meta={"data": metadata})
    return file, str(request.app.url_path_for("get_file_content_by_id", id=file.id))
