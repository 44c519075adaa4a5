"""The formats of logs. Each reader gives `Logs`, which `Dataset` turns into a `Corpus`."""

from dialexp.readers.auto import Auto
from dialexp.readers.chat.reader import Chat
from dialexp.readers.dstc import Dstc
from dialexp.readers.evals.atif import Atif
from dialexp.readers.evals.inspect import Inspect
from dialexp.readers.evals.promptfoo import Promptfoo
from dialexp.readers.simulator import Simulated
from dialexp.readers.spans.langfuse import Langfuse
from dialexp.readers.spans.langsmith import Langsmith
from dialexp.readers.spans.otel import Otel
from dialexp.readers.spans.traces import MlflowTraces
from dialexp.readers.tables.rows import Table
from dialexp.readers.tables.utterances import Turns
from dialexp.readers.voice.retell import Retell
from dialexp.readers.voice.vapi import Vapi

__all__ = [
    "Atif",
    "Auto",
    "Chat",
    "Dstc",
    "Inspect",
    "Langfuse",
    "Langsmith",
    "MlflowTraces",
    "Otel",
    "Promptfoo",
    "Retell",
    "Simulated",
    "Table",
    "Turns",
    "Vapi",
]
