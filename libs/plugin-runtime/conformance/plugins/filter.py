"""
title: Olá
"""

from fastapi import HTTPException


class Filter:
    def __init__(self):
        self.toggle = self.file_handler = True
        self.icon = "data:image/png;base64,AA"

    def inlet(self, body):
        body["metadata"]["seen"] = self.seen = body["text"]
        return {**body, "text": "edited"}

    async def request(self, payload):
        if payload.get("refuse"):
            raise HTTPException(429, "Slow down")  # refuses here
        return payload.get("give")

    def stream(self, chunk):
        delta = chunk["choices"][0]["delta"]
        text = delta["content"] = delta["content"].upper()
        assert text != "RAISE"  # fails here
        return {"DROP": None, "TWICE": [chunk, chunk]}.get(text, chunk)

    async def outlet(self, body, __metadata__):
        body["seen"] = [self.seen, __metadata__["seen"]]
