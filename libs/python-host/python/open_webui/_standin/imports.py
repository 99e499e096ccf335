"""Makes every import from `open_webui` succeed, under today's module names or earlier ones."""

import importlib
import re
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType

from open_webui._standin.unsupported import unsupported

ROOT = Path(__file__).parent.parent
OLD_PREFIX = re.compile(r"^(open_webui\.)?(apps\.web(ui)?(\.|$))?")
BARE_NAMES = {"apps", "config", "main", "utils"}
# These need SQLAlchemy, which is too slow to import along with their modules.
ORM_CLASSES = {"User", "Group", "GroupMember", "Chat", "File"}


def install() -> None:
    sys.meta_path.insert(0, _Finder({"open_webui"}))


def accept_bare_names() -> None:
    """Early plugins import `utils.misc` and the like. An installed package of that name wins."""
    sys.meta_path.append(_Finder(BARE_NAMES))


def missing_attribute(module: str, name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    if name in ORM_CLASSES and module.startswith("open_webui.models."):
        return getattr(importlib.import_module("open_webui._standin.tables"), name)
    path = _path_of(f"{module}.{name}")
    if path.is_dir() or path.with_suffix(".py").is_file():
        return importlib.import_module(f"{module}.{name}")
    return unsupported(f"{module}.{name}")


def _current_name(name: str) -> str:
    return OLD_PREFIX.sub("open_webui.", name, count=1).rstrip(".")


def _path_of(name: str) -> Path:
    return ROOT.joinpath(*_current_name(name).split(".")[1:])


class _Module(ModuleType):
    def __getattr__(self, name: str) -> object:
        current = _current_name(self.__name__)
        if current == self.__name__ or name.startswith("__"):
            return missing_attribute(self.__name__, name)
        return getattr(importlib.import_module(current), name)


class _EmptyLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _FileLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)


class _Finder:
    def __init__(self, roots: set[str]) -> None:
        self._roots = roots

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._roots or name.startswith("open_webui._"):
            return None
        file = _path_of(name).with_suffix(".py")
        written = _current_name(name) == name and file.is_file()
        loader = _FileLoader(name, str(file)) if written else _EmptyLoader()
        return ModuleSpec(name, loader, is_package=True)
