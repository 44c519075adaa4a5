"""From a dataset's settings to its logs."""

from collections.abc import Iterator
from dataclasses import replace

from dialexp.errors import DialexpError, listing
from dialexp.io.names import needed
from dialexp.io.options import Broken
from dialexp.io.paths import expand, shown
from dialexp.io.sources import Source, passed_over, sources
from dialexp.io.tables import TABLE_ENDINGS, load_tables
from dialexp.model.notices import Notice, skip_counts, skipped, warning
from dialexp.readers import auto
from dialexp.readers.coding import reports
from dialexp.readers.files import LogFiles
from dialexp.readers.joining import join
from dialexp.readers.logs import NOT_UNDERSTOOD, Logs
from dialexp.readers.masking import without_credentials
from dialexp.readers.simulator import simulate
from dialexp.settings import AutoSettings, FileSettings, SimulatedSettings, as_list

FEW_LOST, LOST_SHARE = 5, 0.02  # parts that were not understood: so many, or this share of the turns and calls


def read(settings: FileSettings | SimulatedSettings) -> Logs:
    """The logs that the settings name, joined with their table if they have one, and with credentials masked."""
    if isinstance(settings, SimulatedSettings):
        return simulate(settings)
    files = LogFiles(settings, auto.format_of(settings))
    logs = files.format.parse(files)
    if isinstance(settings, AutoSettings) and any(notice.code == "lists_of_messages" for notice in logs.notices):
        files = LogFiles(settings, auto.FORMATS["chat"])  # all the first records were crashes
        logs = files.format.parse(files)
    _check_understood(replace(logs, format=files.format.name), settings)
    notices = [*(_with_file(notice, files) for notice in logs.notices), *_passed_over(files)]
    included = [needed(name, logs.fields, "dataset.include") for name in as_list(settings.include)]
    is_closed = files.format.name == "table" and settings.GUESSES and settings.answer and settings.include is not None
    candidates = tuple(dict.fromkeys([*(() if is_closed else logs.candidates), *included]))
    logs = replace(logs, format=files.format.name, candidates=candidates, notices=tuple(notices))
    if settings.join and not logs.index.empty:
        logs = _joined(logs, files)
    if first := next((notice for notice in logs.notices if isinstance(notice, Broken)), None):
        said = f"Broken records were skipped. The first is {first.place}: {first.cause}."
        logs = logs.noting([warning("broken_records", said, first.cause)])
    return without_credentials(logs.noting(auto.notices(settings, files.format)))


def _joined(logs: Logs, files: LogFiles[FileSettings]) -> Logs:
    """With as many entries in `join` as there are paths, each entry's rows may be those of its own path."""
    entries, paths = as_list(files.settings.join), list(dict.fromkeys(name for name, _ in files.named_paths))
    owners = paths if len(entries) == len(paths) else [""] * len(entries)

    def joined() -> Iterator[tuple[str, Source]]:
        for owner, entry in zip(owners, entries, strict=True):
            for path in expand(entry, "dataset.join"):
                yield from ((owner, source) for source in sources(path, TABLE_ENDINGS))

    options = replace(files.options, records=None)
    if found := [(owner, report) for owner, source in joined() if (report := reports.in_file(source, options))]:
        return reports.with_outcomes(logs, found)
    expected = [*files.expected_columns(), files.settings.join_id or "id"]
    return join(logs, load_tables(joined(), options, expected), files.settings)


def _check_understood(logs: Logs, settings: FileSettings) -> None:
    """Stops if more than a few calls or messages would be lost, since all that is counted of them would be wrong."""
    stray = [notice for notice in logs.notices if notice.code == NOT_UNDERSTOOD]
    lost = logs.count("lost").sum() + sum(skip_counts(stray).values())
    if lost > max(FEW_LOST, LOST_SHARE * sum(logs.sizes)) and not settings.skip_broken:
        kinds = [kind for own in logs.index.get("unread_kinds", []) for kind in own] + list(skip_counts(stray))
        raise DialexpError(
            f"{lost:,} parts of these logs look like messages or tool calls, but were not understood as "
            f"{logs.format}: {listing(dict.fromkeys(kinds))}. To go on without them, add dataset.skip_broken=true."
        )


def _passed_over(files: LogFiles[FileSettings]) -> Iterator[Notice]:
    endings, joined = files.format.endings, {path.resolve() for path in expand(files.settings.join, "dataset.join")}
    others = [file for _, path in files.named_paths for file in passed_over(path, endings)] if endings else []
    if names := [file.name for file in others if file.resolve() not in joined]:
        yield skipped("passed_over", "files whose names do not end like this format's", len(names))
        said = f"Files were not read, since their names end otherwise: {listing(names, 5)}."
        yield warning("passed_over", f"{said} If they are logs, rename them or name them in dataset.path.")


def _with_file(notice: Notice, files: LogFiles[FileSettings]) -> Notice:
    """A broken record's notice with the name of the path that it counts under."""
    if not isinstance(notice, Broken) or files.format.name == "mlflow_traces":
        return notice
    holding = [(len(shown(path)), name) for name, path in files.named_paths if notice.place.startswith(shown(path))]
    return replace(notice, file=max(holding, default=(0, ""))[1])
