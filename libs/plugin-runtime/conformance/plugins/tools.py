import asyncio
from typing import Literal

from pydantic import BaseModel, SecretStr, field_validator

cleaned_up = set()
everyones = []


class Tools:
    class Valves(BaseModel):
        token: SecretStr
        url: str = "http://default"
        retries: int = 1
        tags: list[str] = []

        @field_validator("url")
        @classmethod
        def is_http(cls, value):
            assert value.startswith("http"), f"{value} is not HTTP"
            return value

    class UserValves(BaseModel):
        units: str = "metric"

    def __init__(self):
        self.notes = []
        self.last = None

    def search(self, query: str, limit: int = 10, order: Literal["new", "old"] = "new"):
        """
        Finds things.

        :param query: What to look for
        """
        return {"query": query, "limit": limit, "order": order}

    def echo(self, text: str = ""):
        return text

    def give(self, value=None):
        return value

    def fail(self, text: str):
        raise ValueError(text)  # fails here

    def settings(self, __user__):
        self.valves.tags.append("read")
        token = self.valves.token.get_secret_value()
        return {**dict(self.valves), "token": token, "units": __user__["valves"].units}

    def context(self, __id__, __user__, __model__, __metadata__, __body__):
        known = {"id": __id__, "user": __user__["id"], "model": __model__}
        return {**known, "metadata": __metadata__, "body": __body__}

    def edit(self, __metadata__):
        __metadata__["files"].append("added")
        __metadata__["local"] = lambda: None
        del __metadata__["features"]

    async def emit(self, event=None, __event_emitter__=None):
        await __event_emitter__(event)  # emits here

    async def ask(self, __event_call__):
        return {"answer": await __event_call__({"type": "input", "data": {"title": "Name?"}})}

    async def sleep(self, key: str, __event_emitter__):
        try:
            await __event_emitter__({"type": "status"})
            await asyncio.Event().wait()
        finally:
            cleaned_up.add(key)

    def cleaned(self):
        return {"keys": list(cleaned_up)}

    def note(self, text: str):
        self.last = text
        self.notes.append(text)
        everyones.append(text)

    def read(self):
        return {"last": self.last, "notes": self.notes, "everyones": everyones}
