"""A row per dialogue."""

from dataclasses import dataclass, replace

from dialexp.dataset.file_dataset import FileDataset
from dialexp.dataset.frames import rows_as_logs
from dialexp.dataset.logs import Logs
from dialexp.io.options import ReadOptions
from dialexp.io.tables import TABLE_ENDINGS, load_tables


@dataclass(kw_only=True)
class Table(FileDataset):
    FORMAT, ENDINGS = "table", TABLE_ENDINGS

    def parse(self, options: ReadOptions) -> Logs:
        table = load_tables(self.sources(TABLE_ENDINGS), options, self.expected_columns())
        logs = rows_as_logs(table.values, table.origin.assign(id=table.values.index.astype("str")), self)
        return replace(logs, decimal=table.decimal).noting(table.notices)
