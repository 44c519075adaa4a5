"""One module per log format. Each gives `Logs`, which `Dataset` turns into a `Corpus`."""

from dialexp.readers.dstc import Dstc
from dialexp.readers.simulator import Simulated

__all__ = ["Dstc", "Simulated"]
