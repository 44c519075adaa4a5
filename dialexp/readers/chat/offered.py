"""The tools that a model was offered, in any provider's spelling."""

import sys
from typing import Any

from dialexp.io.json_records import at, unpacked
from dialexp.readers.calls import as_json
from dialexp.settings import as_list

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
GROUP_KEYS = ("functionDeclarations", "function_declarations", "function", "toolSpec")  # that wrap one or several


def offered(listed: Any) -> str | None:
    """JSON of {name: [description, parameters]}, in the order of the names; None if no tool is listed."""
    tools: dict[str, list[Any]] = {}
    for outer in map(unpacked, as_list(unpacked(listed))):
        for tool in as_list(next(filter(None, (at(outer, key) for key in GROUP_KEYS)), outer)):
            if isinstance(name := at(tool, "name"), str) and isinstance(tool, dict):
                tools[name] = [tool.get("description") or "", next(filter(None, map(tool.get, SCHEMA_KEYS)), None)]
    return sys.intern(as_json(dict(sorted(tools.items())))) if tools else None
