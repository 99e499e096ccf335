"""A tool that reports each of its calls. The benchmark appends `tell`."""

from collections.abc import Callable

tell: Callable[[str], None]


class Tools:
    def echo(self, text: str) -> str:
        """Repeats a text."""
        tell(f"{text} echo")
        return text
