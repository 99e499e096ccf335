"""Folders, all of them the plugin's own."""

from open_webui.env import DATA_DIR

UPLOAD_DIR = DATA_DIR / "uploads"
CACHE_DIR = DATA_DIR / "cache"

for folder in (UPLOAD_DIR, CACHE_DIR):
    folder.mkdir(exist_ok=True)
