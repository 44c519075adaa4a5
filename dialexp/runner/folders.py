"""A folder shows one run: the earlier run's files go at the start, and a run that fails leaves a summary of that."""

import glob
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from omegaconf import DictConfig

from dialexp.errors import DialexpError, explained, listing, printable, without_credentials
from dialexp.io.folder import SUMMARY, RunFolder
from dialexp.io.paths import write_whole
from dialexp.masking.contacts import without_contacts
from dialexp.runner.checks import plain_tree
from dialexp.runner.command import Command
from dialexp.runner.kinds import kind_of
from dialexp.settings import as_list, dotted
from dialexp.sweep.job_records import read_records

HANDOUTS = ("example", "private", "release", "publication")  # these stay, since a campaign's later steps need them
UNFINISHED = "### dialexp: the run has not finished\n\nIt is still going on, or it was killed. There is no answer.\n"
PRIVATE_ERROR = "The reason may quote the logs, so with report.transcripts=false it is kept in no file."
CACHE = ".cache-" + "[0-9a-f]" * 32  # a sweep's, after its id


@contextmanager
def one_run(path: Path, command: Command, config: DictConfig) -> Iterator[None]:
    """Within it, the folder holds nothing of an earlier run but the jobs that a sweep may resume."""
    is_sweep, folder = command.is_sweep(config), RunFolder(path)
    named = _named_paths([*command.program, *command.overrides], config)
    inputs = [name for name in _ours_among(folder, named) if name.partition("/")[0] not in HANDOUTS]
    try:
        if inputs:
            raise DialexpError(
                f"{listing(inputs)} in {path} is an input, but a run replaces the earlier run's files. "
                "Give this run another folder in hydra.run.dir."
            )
        if path.is_dir():
            folder.check_free(name for name in folder.changed() if name.partition("/")[0] not in HANDOUTS)
            folder.clear(but=HANDOUTS)
            folder.write({SUMMARY: UNFINISHED})
            _remove_saved_config(path, named)
            remove_jobs(path, but=read_sweeps(path) if is_sweep and config.get("resume") else ())
            folder.check_free(["report.html", "summary.json" if is_sweep else "results.json"])
            folder.check_free([] if is_sweep or kind_of(config) in ("campaign", "history") else ["dialogues.csv"])
            _check_hydras_files(path)
        yield
    except BaseException as error:
        # What was written before the disk filled up is worth keeping, and so are a sweep's jobs.
        if not (inputs or is_sweep or isinstance(error, OSError)):
            _empty(folder, named)
        note_failure(folder, error, quoting=config.get("report", {}).get("transcripts", True))
        raise


@contextmanager
def noting_mistakes(arguments: Sequence[str]) -> Iterator[None]:
    """A command that cannot even be read is a failed run too, if it names a folder."""
    try:
        yield
    except DialexpError as error:
        for argument in arguments:
            if given := re.fullmatch(r"\+*hydra\.(?:run|sweep)\.dir=['\"]?(.+?)['\"]?", argument):
                folder, named = RunFolder(Path(given[1]).resolve()), _named_paths(arguments)
                if not _ours_among(folder, named) and not re.search(
                    "(earlier|upstream|usage|released)=", " ".join(arguments)
                ):
                    _empty(folder, named)
                note_failure(folder, error, quoting=True)
        raise


def note_failure(folder: RunFolder, error: BaseException, *, quoting: bool) -> None:
    """Writes the summary of a failure, if the folder exists. As a block of code, the reason makes no markup."""
    reason = "It was interrupted." if isinstance(error, KeyboardInterrupt) else explained(error)
    shown = without_contacts(printable(reason)) if quoting else PRIVATE_ERROR
    with suppress(OSError, DialexpError):
        if folder.path.is_dir():
            folder.write({SUMMARY: f"### dialexp: the run failed\n\nThere is no answer.\n\n    {shown}\n"})


def read_sweeps(path: Path) -> set[str]:
    """The ids of the sweeps that have jobs in this folder."""
    return {record.sweep for record in read_records(path)}


def remove_jobs(path: Path, but: Collection[str] = ()) -> None:
    """Removes the jobs of all sweeps but those with these ids, and the cache that a killed sweep left."""
    records = read_records(path)
    in_use = {record.folder for record in records if record.sweep in but}
    for record in (record for record in records if record.sweep not in but):
        if record.folder and record.folder not in in_use:
            _empty(RunFolder(path / record.folder), set())
            with suppress(OSError):
                (path / record.folder).rmdir()
        (path / ".jobs" / f"{record.number}.json").unlink(missing_ok=True)
    if records and not in_use:
        for name in ("multirun.yaml", "optimization_results.yaml"):  # the second is Optuna's
            (path / name).unlink(missing_ok=True)
    for cache in path.glob(CACHE):
        shutil.rmtree(cache, ignore_errors=True)
    with suppress(OSError):
        (path / ".jobs").rmdir()


def mask_settings(files: Iterable[Path], *, contacts: bool) -> None:
    """Hydra saves settings as they were given. This takes their credentials out, and with `contacts` those too."""
    for file in filter(Path.is_file, files):
        masked = without_credentials(text := file.read_text("utf-8"))
        masked = re.sub(r"\[(person|phone) (\d+)\]", r"\1_\2_", without_contacts(masked)) if contacts else masked
        if masked != text:
            write_whole(file, masked)


def _empty(folder: RunFolder, named: set[Path]) -> None:
    with suppress(OSError):
        folder.clear(but=HANDOUTS)
        remove_jobs(folder.path)
        _remove_saved_config(folder.path, named)


def _remove_saved_config(path: Path, named: set[Path]) -> None:
    """Unless this run reads it."""
    if (saved := path / ".hydra") not in named and _is_ours(saved / "hydra.yaml"):
        for name in ("config", "overrides", "hydra"):
            (saved / f"{name}.yaml").unlink(missing_ok=True)
        with suppress(OSError):
            saved.rmdir()


def _check_hydras_files(path: Path) -> None:
    """Another program that uses Hydra leaves files of the same names."""
    files = (".hydra/hydra.yaml", "multirun.yaml")
    RunFolder(path).check_free(name for name in files if not _is_ours(path / name))


def _is_ours(hydras: Path) -> bool:
    return hydras.is_file() and b"name: dialexp\n" in hydras.read_bytes().replace(b"\r", b"")


def _ours_among(folder: RunFolder, paths: set[Path]) -> list[str]:
    """Also those in a folder within it that is among the paths."""
    inner = {path for path in paths if folder.path in path.parents}
    files = [name for name in folder.files() if inner & {folder.path / name, *(folder.path / name).parents}]
    children = [*folder.children(), *(RunFolder(folder.path / str(job.folder)) for job in read_records(folder.path))]
    return files + [
        f"{child.path.name}/{name}" for child in children if child != folder for name in _ours_among(child, paths)
    ]


def _named_paths(words: Iterable[str], config: DictConfig | None = None) -> set[Path]:
    """The files and folders that any argument or setting names, since a part of the user's may read any of them."""
    settings = dotted({key: value for key, value in plain_tree(config).items() if key != "hydra"}) if config else {}
    texts = [piece for word in words for piece in (word, *re.split(r"""[=\[\],'"]""", word))]
    texts += [text for value in settings.values() for text in as_list(value) if isinstance(text, str)]
    texts += [f"{settings[key]}/results.json" for key in ("earlier", "upstream", "usage") if settings.get(key)]
    if (released := settings.get("released")) and not Path(released, "private").is_dir():
        texts.append(f"{released}/results.json")  # the first release kept no draw
    patterns = [text for text in texts if re.search(r"[\w.]", text) and "**" not in text]
    found = [*patterns, *(match for text in patterns if "*" in text for match in glob.glob(text))]  # noqa: PTH207
    return {Path(os.path.realpath(os.path.expanduser(text))) for text in found}  # noqa: PTH111
