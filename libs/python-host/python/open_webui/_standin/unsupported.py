"""What Penstock lacks can be imported, and says so when it is used."""

from typing import Any, NoReturn


class NotSupported(NotImplementedError):
    def __init__(self, name: str) -> None:
        super().__init__(f"`{name}` is not supported by Penstock. See docs/compatibility.md.")


class NoSuchSetting(NotSupported, AttributeError):
    """Lets `getattr(config, name, default)` fall back as its author intended."""


class _Placeholder(type):
    """Placeholders are classes, so that they also serve in annotations and `except` clauses."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if cls._is_setting():
            cls._refuse()
        return unsupported(f"{cls.__name__}.{name}")

    def __bool__(cls) -> bool:
        return cls._refuse() if cls._is_setting() else True

    def _is_setting(cls) -> bool:
        return cls.__name__.rpartition(".")[2].isupper()

    def _refuse(cls, *arguments: object, **options: object) -> NoReturn:
        raise NotSupported(cls.__name__)

    __call__ = __iter__ = __getitem__ = __contains__ = __int__ = __float__ = _refuse
    __str__ = __fspath__ = __truediv__ = _refuse

    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> object:
        return {"type": "any"}


def unsupported(name: str) -> Any:
    return _Placeholder(name, (Exception,), {})


class Table:
    """One of Open WebUI's `Users`, `Chats` and the like, of whose methods only some exist here."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return unsupported(f"{type(self).__name__.removesuffix('Table')}.{name}")
