"""A tool that takes time and no CPU, as one that calls a slow service does."""

import asyncio


class Tools:
    async def wait(self) -> str:
        """Waits half a second."""
        await asyncio.sleep(0.5)
        return "waited"
