"""Open WebUI's defaults, which the `env` of the plugin's policy overrides."""

import os
from collections import defaultdict
from pathlib import Path

# The release whose plugin contract Penstock follows.
VERSION = "0.13.3"

DATA_DIR = Path(os.environ.get("DATA_DIR", "."))
WEBUI_NAME = os.environ.get("WEBUI_NAME", "Penstock")
WEBUI_SECRET_KEY = os.environ.get("WEBUI_SECRET_KEY", "")
GLOBAL_LOG_LEVEL = os.environ.get("GLOBAL_LOG_LEVEL", "INFO").upper()
SRC_LOG_LEVELS: dict[str, str] = defaultdict(lambda: GLOBAL_LOG_LEVEL)
AIOHTTP_CLIENT_TIMEOUT = int(os.environ.get("AIOHTTP_CLIENT_TIMEOUT") or 0) or None
AIOHTTP_CLIENT_SESSION_SSL = os.environ.get("AIOHTTP_CLIENT_SESSION_SSL", "").lower() != "false"
ENABLE_FORWARD_USER_INFO_HEADERS = (
    os.environ.get("ENABLE_FORWARD_USER_INFO_HEADERS", "").lower() == "true"
)
FORWARD_SESSION_INFO_HEADER_CHAT_ID = "X-OpenWebUI-Chat-Id"
FORWARD_SESSION_INFO_HEADER_MESSAGE_ID = "X-OpenWebUI-Message-Id"
