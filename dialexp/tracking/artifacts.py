"""Which files of a run's folder MLflow gets."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dialexp.io.folder import Files, RunFolder


@contextmanager
def artifacts(folder: Path, report: str, *, whole: bool) -> Iterator[list[Path]]:
    """The run's own files with this `report`; unless `whole`, files written anew without any dialogue's words."""
    with TemporaryDirectory() as scratch:
        RunFolder(Path(scratch)).write({"report.html": report} if whole else _without_examples(folder))
        sources = [RunFolder(folder)] * whole + [RunFolder(Path(scratch))]
        files = {name: source.path / name for source in sources for name in source.files()}
        yield [path for name, path in files.items() if "/" not in name and not name.startswith(".")]


def _without_examples(folder: Path) -> Files:
    from dialexp.report import files, sweep_answers
    from dialexp.results.sharing import WithoutExamples
    from dialexp.results.stored import StoredResult
    from dialexp.results.sweep import SweepResult

    stored = StoredResult.load(folder)
    if isinstance(stored.record, SweepResult):
        summary, jobs = sweep_answers.without_examples(stored.record, folder)
        return files.files_of(StoredResult(summary), jobs)
    redaction = WithoutExamples()
    shared = redaction(stored.record)
    dialogues = None if stored.dialogues is None else redaction.table(stored.dialogues)
    return files.files_of(StoredResult.with_parts(shared, None, dialogues, None))
