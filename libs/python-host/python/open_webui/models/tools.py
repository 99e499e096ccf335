"""The tools that the caller may use, and this plugin's own valves."""

from typing import Any

from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.plugins import PluginModel, PluginsTable
from open_webui._standin.records import with_id

ToolModel = ToolUserModel = ToolResponse = PluginModel


class ToolsTable(PluginsTable):
    _kind = "tool"

    @awaitable_or_not
    def get_tools(self, defer_content: bool = False) -> list[PluginModel]:
        return self._all()

    @awaitable_or_not
    def get_tools_by_user_id(self, user_id: str, permission: str = "read") -> list[PluginModel]:
        return [tool for tool in self._all() if permission == "read" or tool.write_access]

    @awaitable_or_not
    def get_tool_by_id(self, id: str) -> Any:
        return with_id(self._all(), id)

    @awaitable_or_not
    def get_tool_valves_by_id(self, id: str) -> Any:
        return self._valves(id)


Tools = ToolsTable()
