"""Failures as the protocol reports them."""

import traceback
from typing import Any

from penstock_host.encoding import JsonObject, to_text

PLUGIN_FILE = "plugin.py"
MAX_TEXT = 16_000


class Fault(Exception):
    """An expected failure, with one of the protocol's codes."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.data: JsonObject = {"code": code, "message": _shortened(message), **details}


def unusable(entry_point: str, value: object, expected: str) -> Fault:
    return Fault("plugin_error", f"{entry_point} gave {type(value).__name__}, not {expected}.")


def fault_of(error: BaseException) -> JsonObject:
    if isinstance(error, Fault):
        return error.data
    name = type(error).__name__
    message = _shortened(_message(error)) or name
    fault: JsonObject = {"code": "plugin_error", "message": message, "exception": name}
    if status := _http_status(error):
        fault["status"] = status
    if frames := _author_frames(error):
        steps = "".join(frames.format())[-MAX_TEXT:]
        fault["line"] = frames[-1].lineno or 1
        fault["traceback"] = f"Traceback (most recent call last):\n{steps}{name}: {message}"
    return fault


def _shortened(text: str) -> str:
    """Cuts between words: the worker could not recognise half of a secret, to scrub it."""
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT].rpartition(" ")[0] + " [...]"


def _message(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"No module named '{error.name}': that package is not in the base environment."
    try:
        detail = getattr(error, "detail", None) if _http_status(error) else None
        if detail is None:
            return str(error)
        return detail if isinstance(detail, str) else to_text(detail)
    except Exception:  # The plugin's own `__str__` failed.
        return ""


def _http_status(error: BaseException) -> int | None:
    """Recognises Starlette's and FastAPI's exception by name, since importing it is slow."""
    if not any(base.__name__ == "HTTPException" for base in type(error).__mro__):
        return None
    status = getattr(error, "status_code", None)
    return int(status) if isinstance(status, int) and 400 <= status <= 599 else None


def _author_frames(error: BaseException) -> traceback.StackSummary:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == PLUGIN_FILE]
    if isinstance(error, SyntaxError) and error.filename == PLUGIN_FILE:
        frames.append(traceback.FrameSummary(PLUGIN_FILE, error.lineno, "<module>"))
    return traceback.StackSummary.from_list(frames)
