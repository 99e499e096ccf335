"""
title: Weather
description: Current weather for any town, from an Open-Meteo server.
version: 1.0.0
license: Apache-2.0
requirements: httpx
"""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field

MEASURES = ("temperature_2m", "relative_humidity_2m", "precipitation", "wind_speed_10m")
UNITS = {
    "metric": {},
    "imperial": {
        "temperature_unit": "fahrenheit",
        "wind_speed_unit": "mph",
        "precipitation_unit": "inch",
    },
}


class Tools:
    class Valves(BaseModel):
        geocoding_url: str = Field(
            default="https://geocoding-api.open-meteo.com/v1/search",
            description="Finds a town by name.",
        )
        forecast_url: str = Field(
            default="https://api.open-meteo.com/v1/forecast",
            description="Gives the weather at a point.",
        )

    class UserValves(BaseModel):
        units: Literal["metric", "imperial"] = "metric"

    def __init__(self) -> None:
        self.valves = self.Valves()
        self._http = httpx.AsyncClient(timeout=10)

    async def current_weather(
        self,
        town: str,
        __user__: dict[str, Any],
        __event_emitter__: Callable[[dict[str, Any]], Awaitable[None]],
    ) -> dict[str, str]:
        """
        Get the temperature, humidity, rain and wind in a town now.

        :param town: The town's name alone, such as "Recife".
        """

        async def show(description: str, done: bool) -> None:
            data = {"description": description, "done": done}
            await __event_emitter__({"type": "status", "data": data})

        await show(f"Looking up the weather in {town}", done=False)
        try:
            return await self._weather(town, __user__["valves"].units)
        finally:
            await show(f"Looked up the weather in {town}", done=True)

    async def _weather(self, town: str, units: str) -> dict[str, str]:
        found = await self._get(self.valves.geocoding_url, name=town, count=1)
        if not found.get("results"):
            raise LookupError(f"No town is called {town}.")
        place = found["results"][0]
        report = await self._get(
            self.valves.forecast_url,
            latitude=place["latitude"],
            longitude=place["longitude"],
            current=",".join(MEASURES),
            **UNITS[units],
        )
        values, symbols = report["current"], report["current_units"]
        return {
            "place": ", ".join(filter(None, [place["name"], place.get("country")])),
            **{name: f"{values[name]} {symbols[name]}" for name in MEASURES},
        }

    async def _get(self, url: str, **query: Any) -> Any:
        response = await self._http.get(url, params=query)
        return response.raise_for_status().json()
