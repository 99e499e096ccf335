"""A tool that does almost nothing, so that what is measured is the call."""


class Tools:
    def double(self, number: int) -> str:
        """Doubles a number.

        :param number: The number to double.
        """
        return f"twice is {2 * number}"
