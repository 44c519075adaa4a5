"""The formats of logs. `read` gives what they hold, under their own names; `dataset/` then gives that its roles.

The classes here are what `_target_` names in conf/dataset: the settings of one format each.
"""

from dialexp.readers.reading import read
from dialexp.settings import AutoSettings as Auto
from dialexp.settings import ChatSettings, DstcSettings, ExportSettings, FileSettings, TracesSettings, TurnsSettings
from dialexp.settings import SimulatedSettings as Simulated

__all__ = [
    "Atif",
    "Auto",
    "Chat",
    "ClaudeCode",
    "Codex",
    "Dstc",
    "Inspect",
    "Langfuse",
    "Langsmith",
    "MlflowTraces",
    "Openhands",
    "Otel",
    "Promptfoo",
    "Retell",
    "Rows",
    "Simulated",
    "SweAgent",
    "Table",
    "Turns",
    "Vapi",
    "read",
]


class Atif(ExportSettings):
    FORMAT = "atif"


class Chat(ChatSettings):
    FORMAT = "chat"


class Dstc(DstcSettings):
    FORMAT = "dstc"


class Inspect(ExportSettings):
    FORMAT = "inspect"


class Langfuse(ExportSettings):
    FORMAT = "langfuse"


class Langsmith(ExportSettings):
    FORMAT = "langsmith"


class MlflowTraces(TracesSettings):
    FORMAT = "mlflow_traces"


class Otel(FileSettings):
    FORMAT = "otel"


class Promptfoo(ExportSettings):
    FORMAT = "promptfoo"


class Retell(ExportSettings):
    FORMAT = "retell"


class Table(FileSettings):
    FORMAT = "table"


class Turns(TurnsSettings):
    FORMAT = "turns"


class Vapi(ExportSettings):
    FORMAT = "vapi"


class ClaudeCode(ExportSettings):
    FORMAT = "claude_code"


class Codex(ExportSettings):
    FORMAT = "codex"


class Openhands(ExportSettings):
    FORMAT = "openhands"


class SweAgent(ExportSettings):
    FORMAT = "swe_agent"


class Rows(ExportSettings):
    """A table whose version and outcome are looked for. Its YAML file names the other fields."""

    FORMAT = "table"
