"""Reduces Pydantic's JSON Schema to what model providers accept."""

from penstock_host.encoding import JsonObject

NULL = {"type": "null"}
DROPPED = {"title", "$defs", "discriminator"}


def simplify(schema: JsonObject) -> JsonObject:
    """Inlines definitions, and removes titles, null branches and null defaults."""
    definitions = schema.get("$defs", {})

    def visit(node: JsonObject, ancestors: tuple[str, ...]) -> JsonObject:
        node = {key: value for key, value in node.items() if key not in DROPPED}
        if node.get("default", ...) is None:
            del node["default"]
        if reference := node.pop("$ref", None):
            name = reference.rpartition("/")[2]
            target = {"type": "object"} if name in ancestors else definitions[name]
            return visit(target | node, (*ancestors, name))
        if NULL in node.get("anyOf", ()):
            branches = [branch for branch in node.pop("anyOf") if branch != NULL]
            rest = branches[0] if len(branches) == 1 else {"anyOf": branches}
            return visit(rest | node, ancestors)

        for key in node.keys() & {"items", "additionalProperties", "propertyNames"}:
            if isinstance(node[key], dict):
                node[key] = visit(node[key], ancestors)
        for key in node.keys() & {"anyOf", "oneOf", "allOf", "prefixItems"}:
            node[key] = [visit(branch, ancestors) for branch in node[key]]
        for key in node.keys() & {"properties", "patternProperties"}:
            node[key] = {name: visit(child, ancestors) for name, child in node[key].items()}
        if node.get("type") == "array":
            node.setdefault("items", {})  # OpenAI refuses an array without it, even a tuple.
        return node

    return visit(schema, ())
