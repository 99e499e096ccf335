"""A bad neighbour: a tool that allocates without end."""


class Tools:
    def hoard(self) -> str:
        """Fills memory."""
        kept = []
        while True:
            kept.append(bytearray(b"x") * 2**20)
