"""What `Tools` and `Functions` have in common."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record
from open_webui._standin.unsupported import Table
from penstock_host.calls.capability import CAPABILITY, OWN_VALVES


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
        if CAPABILITY.get() is None and scope == "valves" and (own := OWN_VALVES.get(None)):
            return dict(own[1]) if id == own[0] else None
        return platform.call("plugins.valves", kind=self._kind, id=id, scope=scope)

    @awaitable_or_not
    def get_user_valves_by_id_and_user_id(self, id: str, user_id: str) -> Any:
        """The caller's, whatever `user_id` says."""
        return self._valves(id, "userValves")
