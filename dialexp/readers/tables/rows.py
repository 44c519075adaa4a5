"""A row per dialogue."""

from dataclasses import replace

from dialexp.io.tables import TABLE_ENDINGS, load_tables
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.frames import rows_as_logs
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings


def _parse(files: LogFiles[FileSettings]) -> Logs:
    table = load_tables(files.sources(), files.options, files.expected_columns())
    logs = rows_as_logs(table.values, table.origin.assign(id=table.values.index.astype("str")), files.settings)
    return replace(logs, decimal=table.decimal).noting(table.notices)


FORMAT = Format("table", _parse, TABLE_ENDINGS)
