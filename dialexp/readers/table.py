"""A row per dialogue."""

from dataclasses import dataclass

from dialexp.readers.files import FileDataset
from dialexp.readers.frames import rows_as_logs
from dialexp.readers.loader import TABLE_ENDINGS, load_tables
from dialexp.readers.logs import Logs
from dialexp.readers.records import Reading


@dataclass(kw_only=True)
class Table(FileDataset):
    def parse(self, reading: Reading) -> Logs:
        table = load_tables(self.sources(TABLE_ENDINGS), reading, self.expected_columns())
        logs = rows_as_logs(table.cells, table.origin.assign(id=table.cells.index.astype("str")), self)
        logs.decimal = table.decimal
        return logs
