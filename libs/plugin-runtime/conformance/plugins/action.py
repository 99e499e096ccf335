class Action:
    def __init__(self):
        self.actions = [{"id": "shout", "name": "Shout", "icon_url": "data:image/png;base64,AA"}]

    async def action(self, body, __id__, __event_emitter__):
        await __event_emitter__({"type": "status", "data": {"description": __id__}})
        if body["content"]:
            return {"messages": [{"id": "m", "content": body["content"].upper()}]}
        return None
