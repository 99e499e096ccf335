"""
title: Text tools
description: Counts, searches and compares text exactly, which models do poorly by themselves.
version: 1.0.0
license: Apache-2.0
"""

import difflib
import re
from collections import Counter
from typing import Annotated

from pydantic import Field

WORD = re.compile(r"\w+(?:['\u2019-]\w+)*")


class Tools:
    def measure_text(self, text: str) -> dict[str, int]:
        """
        Count the characters, words and lines of a text.

        :param text: The text to measure.
        """
        return {
            "characters": len(text),
            "words": len(WORD.findall(text)),
            "lines": len(text.splitlines()),
        }

    def commonest_words(
        self, text: str, limit: Annotated[int, Field(ge=1, le=100)] = 10
    ) -> dict[str, int]:
        """
        List the words that a text uses most, with how often each occurs. Case is ignored.

        :param text: The text to search.
        :param limit: How many words to list.
        """
        return dict(Counter(WORD.findall(text.lower())).most_common(limit))

    def compare_texts(self, before: str, after: str) -> str:
        """
        Show the lines that differ between two versions of a text, as a unified diff.

        :param before: The earlier version.
        :param after: The later version.
        """
        lines = difflib.unified_diff(
            before.splitlines(), after.splitlines(), "before", "after", lineterm=""
        )
        return "\n".join(lines) or "No line differs."
