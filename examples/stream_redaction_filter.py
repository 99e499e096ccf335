"""
title: Streaming redaction
description: Masks e-mail addresses, card numbers and API keys in an answer while it streams.
version: 1.0.0
license: Apache-2.0
"""

import re
from typing import Any

SENSITIVE = re.compile(
    r"(?P<email>[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,3})"
    r"|(?P<card>\d(?:[ -]?\d){13,18})"
    r"|(?P<key>sk-[\w-]{20,250})"
)
LONGEST_MATCH = 320
# What a match can be made of, for reading backwards: a space counts only after a digit.
UNFINISHED = re.compile(r"(?:[\w.+%@-]| (?=\d))*")
FIELDS = ("content", "reasoning_content", "reasoning")


class Filter:
    async def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        # An assignment belongs to this turn alone, whatever else the user is asking meanwhile.
        self._tails: dict[tuple[int, str], str] = {}
        return body

    async def stream(self, event: dict[str, Any]) -> dict[str, Any]:
        for choice in event["choices"]:
            delta = choice["delta"]
            for field in FIELDS:
                place = (choice["index"], field)
                if text := self._tails.pop(place, "") + (delta.get(field) or ""):
                    cut = len(text) if choice.get("finish_reason") else safe_length(text)
                    delta[field] = SENSITIVE.sub(lambda match: f"[{match.lastgroup}]", text[:cut])
                    self._tails[place] = text[cut:]
        return event


def safe_length(text: str) -> int:
    """How much can be sent now: all but what the next chunk might turn into a match."""
    unfinished = UNFINISHED.match(text[::-1], endpos=LONGEST_MATCH)
    cut = len(text) - (unfinished.end() if unfinished else 0)
    straddling = (match for match in SENSITIVE.finditer(text) if match.start() < cut < match.end())
    return next((match.start() for match in straddling), cut)
