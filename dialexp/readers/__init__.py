"""One module per log format. Each gives `Logs`, which `Dataset` turns into a `Corpus`."""

from dialexp.readers.chat import Chat
from dialexp.readers.dstc import Dstc
from dialexp.readers.otel import Otel
from dialexp.readers.simulator import Simulated
from dialexp.readers.table import Table
from dialexp.readers.traces import MlflowTraces
from dialexp.readers.utterances import Turns

__all__ = ["Chat", "Dstc", "MlflowTraces", "Otel", "Simulated", "Table", "Turns"]
