"""
title: Tickets
description: Closes a help-desk ticket, once the user has confirmed it.
version: 1.0.0
license: Apache-2.0
requirements: httpx
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import httpx
from pydantic import BaseModel, Field, SecretStr

# The model chooses this value and it becomes part of a URL, so its form is checked first.
TicketKey = Annotated[str, Field(pattern=r"^[A-Z]+-[0-9]+$")]


class Tools:
    class Valves(BaseModel):
        base_url: str = Field(description="Such as https://desk.example.com/api")
        api_token: SecretStr

    def __init__(self) -> None:
        self.valves = self.Valves.model_construct()  # The required ones are set later.

    async def close_ticket(
        self,
        ticket: TicketKey,
        resolution: str,
        __user__: dict[str, Any],
        __event_call__: Callable[[dict[str, Any]], Awaitable[object]],
    ) -> str:
        """
        Close a ticket. The user is asked to confirm, so do not ask them yourself.

        :param ticket: The ticket's key, such as "HELP-42".
        :param resolution: How the problem was solved.
        """
        question = {"title": f"Close {ticket}?", "message": resolution}
        if await __event_call__({"type": "confirmation", "data": question}) is not True:
            return f"The user did not confirm, so {ticket} is still open."

        async with httpx.AsyncClient(base_url=self.valves.base_url, timeout=15) as desk:
            response = await desk.post(
                f"tickets/{ticket}/close",
                json={"resolution": resolution, "closed_by": __user__["email"]},
                headers={"Authorization": f"Bearer {self.valves.api_token.get_secret_value()}"},
            )
        response.raise_for_status()
        return f"{ticket} is closed."
