"""A filter that lets a model pick one of `self.tools`, and adds its result to the prompt."""

import asyncio
import json
import os
from typing import Any

import requests
from pydantic import BaseModel
from utils.pipelines.main import add_or_update_system_message, get_tools_specs

from penstock_host.encoding import JsonObject

DEFAULT_SYSTEM_PROMPT = """These functions are available: {}
If one of them serves the latest request, reply with nothing but a JSON object of the form
{{"name": "...", "parameters": {{...}}}}. Otherwise reply with {{}}."""
TEMPLATE = "Use this information in your answer:\n<context>\n{{CONTEXT}}\n</context>"
MESSAGES_SHOWN = 4
TIMEOUT_SECONDS = 50


class Pipeline:
    class Valves(BaseModel):
        pipelines: list[str] = []
        priority: int = 0
        OPENAI_API_BASE_URL: str
        OPENAI_API_KEY: str
        TASK_MODEL: str
        TEMPLATE: str

    def __init__(self, prompt: str | None = None) -> None:
        self.type = "filter"
        self.name = "Function calling"
        self.prompt = prompt or DEFAULT_SYSTEM_PROMPT
        self.tools: object = None
        self.valves = self.Valves(
            pipelines=["*"],
            OPENAI_API_BASE_URL=os.getenv("OPENAI_API_BASE_URL", "https://api.openai.com/v1"),
            OPENAI_API_KEY=os.getenv("OPENAI_API_KEY", ""),
            TASK_MODEL=os.getenv("TASK_MODEL", "gpt-3.5-turbo"),
            TEMPLATE=TEMPLATE,
        )

    async def on_startup(self) -> None:
        """Subclasses call this through `super()`."""

    async def on_shutdown(self) -> None:
        """Subclasses call this through `super()`."""

    async def inlet(self, body: JsonObject, user: JsonObject | None = None) -> JsonObject:
        messages = body["messages"]
        prompt = self.prompt.format(json.dumps(get_tools_specs(self.tools)))
        recent = "\n".join(f"{m['role']}: {m.get('content')}" for m in messages[-MESSAGES_SHOWN:])
        choice = await asyncio.to_thread(self.run_completion, prompt, recent)
        return {**body, "messages": await asyncio.to_thread(self.call_function, choice, messages)}

    def run_completion(self, system_prompt: str, content: str) -> JsonObject:
        said = {"system": system_prompt, "user": content}
        response = requests.post(
            f"{self.valves.OPENAI_API_BASE_URL}/chat/completions",
            headers={"Authorization": f"Bearer {self.valves.OPENAI_API_KEY}"},
            json={
                "model": self.valves.TASK_MODEL,
                "messages": [{"role": role, "content": text} for role, text in said.items()],
            },
            timeout=TIMEOUT_SECONDS,
        )
        response.raise_for_status()
        reply = response.json()["choices"][0]["message"]["content"] or ""
        try:
            choice: JsonObject = json.loads(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValueError:
            return {}
        return choice

    def call_function(self, result: JsonObject, messages: list[Any]) -> list[Any]:
        """The model may name only what it was offered."""
        if result.get("name") not in [spec["name"] for spec in get_tools_specs(self.tools)]:
            return messages
        if not (found := getattr(self.tools, result["name"])(**result.get("parameters", {}))):
            return messages
        context = self.valves.TEMPLATE.replace("{{CONTEXT}}", str(found))
        return add_or_update_system_message(context, messages)
