"""The values of `__task__`."""

from enum import StrEnum, auto


class TASKS(StrEnum):
    TITLE_GENERATION = auto()
    FOLLOW_UP_GENERATION = auto()
    TAGS_GENERATION = auto()
    EMOJI_GENERATION = auto()
    QUERY_GENERATION = auto()
    IMAGE_PROMPT_GENERATION = auto()
    AUTOCOMPLETE_GENERATION = auto()
    FUNCTION_CALLING = auto()
    MOA_RESPONSE_GENERATION = auto()

    @staticmethod
    def DEFAULT(task: str = "") -> str:  # noqa: N802
        return task or "generation"
