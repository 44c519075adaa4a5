"""From a dataset's settings to its logs."""

from collections.abc import Iterator
from dataclasses import replace

from dialexp.errors import listing
from dialexp.io.names import needed
from dialexp.io.options import Broken
from dialexp.io.paths import expand
from dialexp.io.sources import passed_over, sources
from dialexp.io.tables import TABLE_ENDINGS, load_tables
from dialexp.model.notices import Notice, skipped, warning
from dialexp.readers import auto
from dialexp.readers.files import LogFiles
from dialexp.readers.joining import join
from dialexp.readers.logs import Logs
from dialexp.readers.masking import without_credentials
from dialexp.readers.simulator import simulate
from dialexp.settings import FileSettings, SimulatedSettings, as_list


def read(settings: FileSettings | SimulatedSettings) -> Logs:
    """The logs that the settings name, joined with their table if they have one, and with credentials masked."""
    if isinstance(settings, SimulatedSettings):
        return simulate(settings)
    files = LogFiles(settings, auto.format_of(settings))
    logs = files.format.parse(files)
    notices = [*(_with_file(notice, files) for notice in logs.notices), *_passed_over(files)]
    included = [needed(name, logs.fields, "dataset.include") for name in as_list(settings.include)]
    candidates = tuple(dict.fromkeys([*logs.candidates, *included]))
    logs = replace(logs, format=files.format.name, candidates=candidates, notices=tuple(notices))
    if settings.join and not logs.index.empty:
        joined = (
            ("", source) for path in expand(settings.join, "dataset.join") for source in sources(path, TABLE_ENDINGS)
        )
        expected = [*files.expected_columns(), settings.join_id or "id"]
        logs = join(logs, load_tables(joined, replace(files.options, records=None), expected), settings)
    if first := next((notice for notice in logs.notices if isinstance(notice, Broken)), None):
        said = f"Broken records were skipped. The first is {first.place}: {first.cause}."
        logs = logs.noting([warning("broken_records", said, first.cause)])
    return without_credentials(logs.noting(auto.notices(settings, files.format)))


def _passed_over(files: LogFiles[FileSettings]) -> Iterator[Notice]:
    endings, joined = files.format.endings, {path.resolve() for path in expand(files.settings.join, "dataset.join")}
    others = [file for _, path in files.named_paths for file in passed_over(path, endings)] if endings else []
    if names := [file.name for file in others if file.resolve() not in joined]:
        yield skipped("passed_over", "files whose names do not end like this format's", len(names))
        said = f"Files were not read, since their names end otherwise: {listing(names, 5)}."
        yield warning("passed_over", f"{said} If they are logs, rename them or name them in dataset.path.")


def _with_file(notice: Notice, files: LogFiles[FileSettings]) -> Notice:
    """A broken record's notice with the name of the path that it counts under."""
    if not isinstance(notice, Broken) or "://" in str(files.settings.path):
        return notice
    holding = [(len(str(path)), name) for name, path in files.named_paths if notice.place.startswith(str(path))]
    return replace(notice, file=max(holding, default=(0, ""))[1])
