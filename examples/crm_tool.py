"""
title: CRM
description: Looks up customers and their deals. Adapt the two paths to your own CRM.
version: 1.0.0
license: Apache-2.0
requirements: httpx
"""

from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field, SecretStr


class Tools:
    class Valves(BaseModel):
        base_url: str = Field(description="Such as https://crm.example.com/api")
        api_token: SecretStr = Field(description="Serves users who have no token of their own.")

    class UserValves(BaseModel):
        personal_token: SecretStr | None = Field(default=None, description="Your own CRM token.")
        max_results: int = Field(default=5, ge=1, le=50)

    def __init__(self) -> None:
        self.valves = self.Valves.model_construct()  # The required ones are set later.

    async def find_customers(self, query: str, __user__: dict[str, Any]) -> Any:
        """
        Search for customers. Each result has the id that `list_deals` needs.

        :param query: Part of a company's name, or its tax number.
        """
        return await self._get("customers", __user__["valves"], q=query)

    async def list_deals(
        self,
        customer_id: str,
        __user__: dict[str, Any],
        stage: Literal["open", "won", "lost"] = "open",
    ) -> Any:
        """
        List one customer's deals.

        :param customer_id: An id from `find_customers`.
        :param stage: Which deals to list.
        """
        return await self._get("deals", __user__["valves"], customer=customer_id, stage=stage)

    async def _get(self, path: str, mine: UserValves, **query: str) -> Any:
        token = (mine.personal_token or self.valves.api_token).get_secret_value()
        # A client for each call, since a shared one would carry one user's cookies to the next.
        async with httpx.AsyncClient(base_url=self.valves.base_url, timeout=15) as crm:
            response = await crm.get(
                path,
                params={**query, "limit": mine.max_results},
                headers={"Authorization": f"Bearer {token}"},
            )
        return response.raise_for_status().json()
