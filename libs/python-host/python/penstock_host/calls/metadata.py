"""`__metadata__`: one dict for the turn, whose edits travel as top-level patches."""

from penstock_host.encoding import JsonObject, copy_json, is_json
from penstock_host.plugin.state import copy_containers


class Metadata:
    def __init__(self, values: JsonObject) -> None:
        self.values = values
        self._known: JsonObject | None = None

    def share(self) -> JsonObject:
        """Hands the dict to the plugin. Until then there can be no edits to look for."""
        if self._known is None:
            self._known = copy_json(self.values)
        return self.values

    def apply(self, patch: JsonObject) -> None:
        for target in (self.values, self._known):
            if target is not None:
                target.update(copy_containers(patch["set"]))
                for key in patch["unset"]:
                    target.pop(key, None)

    def take_edits(self) -> JsonObject | None:
        """What changed since it was last asked. Values that are not JSON stay in this process."""
        known = self._known
        if known is None or _equal(known, self.values):
            return None
        self._known = current = copy_containers(self.values)
        changed = {
            key: value
            for key, value in current.items()
            if isinstance(key, str) and not _equal(known.get(key, ...), value) and is_json(value)
        }
        removed = [key for key in known if isinstance(key, str) and key not in current]
        return {"set": changed, "unset": removed} if changed or removed else None


def _equal(left: object, right: object) -> bool:
    try:
        return bool(left == right)
    except Exception:  # Cycles and arrays cannot say.
        return False
