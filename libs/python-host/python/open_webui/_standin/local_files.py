"""Passing copies of files, for plugins that expect them on a disk."""

import contextlib
import shutil
import tempfile
import time
from pathlib import Path

KEPT_SECONDS = 600
FOLDER = Path(tempfile.gettempdir(), "files")


def new_path(name: str) -> Path:
    """Also removes old copies, which would fill the plugin's disk."""
    FOLDER.mkdir(exist_ok=True)
    for folder in FOLDER.iterdir():
        with contextlib.suppress(FileNotFoundError):  # Another thread was first.
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)
    short = Path(name).name.encode(errors="replace")[-200:].decode(errors="ignore")
    return Path(tempfile.mkdtemp(dir=FOLDER), short if short.strip(".") else "file")
