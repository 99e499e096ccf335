"""What `Tools` and `Functions` have in common."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import Table


class PluginMeta(Record):
    description: str | None = None


class PluginModel(Record):
    id: str
    meta: PluginMeta


class PluginsTable(Table):
    _kind: str

    def _all(self) -> list[Any]:
        return PluginModel.all(platform.call("plugins.list", kind=self._kind))

    def _valves(self, id: str, scope: str = "valves") -> Any:
        return platform.call("plugins.valves", kind=self._kind, id=id, scope=scope)

    @awaitable_or_not
    def get_user_valves_by_id_and_user_id(self, id: str, user_id: str) -> Any:
        """The caller's, whatever `user_id` says."""
        return self._valves(id, "userValves")
