"""An inlet that masks CPFs in the whole history."""

import re
from typing import Any

CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d{2}")


class Filter:
    def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        for message in body["messages"]:
            message["content"] = CPF.sub("[cpf]", message["content"])
        return body
