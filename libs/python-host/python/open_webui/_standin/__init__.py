"""The workings of the stand-in."""
