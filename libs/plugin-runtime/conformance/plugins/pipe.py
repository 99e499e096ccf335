from fastapi.responses import StreamingResponse


class Pipe:
    made = 0

    async def pipes(self):
        return [{"id": "v1.5", "name": "Big"}, {"id": "small"}]

    async def pipe(self, body, __event_emitter__, __metadata__, __tools__, __task__):
        match body.get("do"):
            case "yield":
                return iter(body["value"])
            case "respond":
                return StreamingResponse(iter(body["value"]), body["status"], None, body["type"])
            case "report":
                return self._report(__event_emitter__)
            case "go on":
                return self._go_on(__metadata__)
            case "count":
                return str(Pipe.made)
            case "use tool":
                return f"{__task__}: {await __tools__['add']['callable'](n=1)}"
        return body.get("value")

    async def _report(self, emit):
        yield "a"
        await emit({"type": "status"})
        yield "b"
        raise RuntimeError("cut short")  # fails here

    async def _go_on(self, metadata):
        Pipe.made = 0
        try:
            while True:
                Pipe.made += 1
                yield "x" * 100_000
        finally:
            metadata["closed"] = True
