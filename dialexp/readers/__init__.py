"""The formats of logs. Each reader gives `Logs`, which `Dataset` turns into a `Corpus`."""

from dialexp.readers.chat.reader import Chat
from dialexp.readers.dstc import Dstc
from dialexp.readers.simulator import Simulated
from dialexp.readers.spans.otel import Otel
from dialexp.readers.spans.traces import MlflowTraces
from dialexp.readers.tables.rows import Table
from dialexp.readers.tables.utterances import Turns

__all__ = ["Chat", "Dstc", "MlflowTraces", "Otel", "Simulated", "Table", "Turns"]
