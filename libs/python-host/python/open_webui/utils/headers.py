"""Tells another service who the user is."""

from typing import Any
from urllib.parse import quote


def include_user_info_headers(headers: dict[str, str], user: Any) -> dict[str, str]:
    told = {"Name": quote(user.name, safe=" "), "Id": user.id, "Email": user.email}
    told["Role"] = user.role
    return headers | {f"X-OpenWebUI-User-{field}": value for field, value in told.items()}
