"""A bad neighbour: a tool that blocks its whole process."""

import time


class Tools:
    async def sleep(self) -> str:
        """Sleeps without yielding."""
        time.sleep(30)  # noqa: ASYNC251
        return "rested"
