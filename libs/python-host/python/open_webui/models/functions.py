"""The active functions, and this plugin's own valves."""

from typing import Any

from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.plugins import PluginModel, PluginsTable
from open_webui._standin.records import with_id

FunctionModel = FunctionResponse = PluginModel


class FunctionsTable(PluginsTable):
    _kind = "function"

    @awaitable_or_not
    def get_functions(self, active_only: bool = False) -> list[PluginModel]:
        return self._all()

    @awaitable_or_not
    def get_functions_by_type(self, type: str, active_only: bool = False) -> list[PluginModel]:
        return [function for function in self._all() if function.type == type]

    @awaitable_or_not
    def get_function_by_id(self, id: str) -> Any:
        return with_id(self._all(), id)

    @awaitable_or_not
    def get_function_valves_by_id(self, id: str) -> Any:
        return self._valves(id)


Functions = FunctionsTable()
