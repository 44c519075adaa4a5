"""A run's folder. It records the files that dialexp wrote there, so that no other is replaced, removed or uploaded."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dialexp.errors import DialexpError, listing
from dialexp.io.paths import write_whole

Files = Mapping[str, str | bytes]  # their content, by their path within the folder

RECORD = ".written.json"
# A pipeline may add to the summary, and must never find that of an earlier run. So it is ours whatever it holds.
SUMMARY = "summary.md"
FIGURES = [f"{name}.{kind}" for name in ("accuracy", "path", "waterfall") for kind in ("svg", "pdf")]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def files(self) -> list[str]:
        """Those that dialexp wrote, and that nobody has changed since."""
        return [name for name, digest in self._record().items() if self._is_intact(name, digest)]

    def changed(self) -> list[str]:
        """Those that dialexp wrote, and that somebody has changed since."""
        record = self._record()
        return [name for name in record if (self.path / name).is_file() and not self._is_intact(name, record[name])]

    def children(self) -> list["RunFolder"]:
        """The folders of a history's comparisons."""
        return [RunFolder(self.path / name) for name in self._record() if name.endswith("/")]

    def check_free(self, names: Iterable[str]) -> None:
        """Refuses to go on if a file with one of these names is somebody else's."""
        record = self._record()
        taken = [name for name in names if (self.path / name).exists() or (self.path / name).is_symlink()]
        if foreign := [name for name in taken if name not in record or not self._is_intact(name, record[name])]:
            raise DialexpError(
                f"{self.path} holds {listing(foreign)}, which this run would replace, and which dialexp did not write "
                "or somebody changed since. Give the run a folder of its own in hydra.run.dir, or move that away."
            )

    def write(self, files: Files, children: Iterable[str] = ()) -> None:
        """In this order, each whole or not at all. They are recorded first, so that a kill leaves none unknown."""
        contents = {
            name: text.encode(errors="replace") if isinstance(text, str) else text for name, text in files.items()
        }
        self.check_free(name for name, content in contents.items() if not _holds(self.path / name, content))
        self.path.mkdir(parents=True, exist_ok=True)
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        self._save(self._record() | digests | {f"{child}/": None for child in children})
        for name, content in contents.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path / name, content)

    def clear(self, but: Collection[str] = (), only: str = "") -> None:
        """Removes what dialexp wrote, the summary first. `but` and `only` name folders within this one."""
        record, changed = self._record(), self.changed()
        kept = {
            name: digest
            for name, digest in record.items()
            if name in changed or name.partition("/")[0] in but or not name.startswith(only)
        }
        for name in sorted(set(self.files()) - set(kept), key=lambda name: (name != SUMMARY, name == "results.json")):
            (self.path / name).unlink()
        for child in self.children():
            child.clear()
        for inner in sorted({parent for name in record for parent in Path(f"{name}x").parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.path / inner).rmdir()
        self._save(kept) if kept else (self.path / RECORD).unlink(missing_ok=True)

    def _is_intact(self, name: str, digest: str | None) -> bool:
        if not (file := self.path / name).is_file():
            return False
        with file.open("rb") as stream:
            return digest is None or name == SUMMARY or hashlib.file_digest(stream, "sha256").hexdigest() == digest

    def _save(self, record: Mapping[str, str | None]) -> None:
        write_whole(self.path / RECORD, json.dumps(record, indent=0))

    def _record(self) -> dict[str, str | None]:
        """Each file's digest, where it is known. A name that ends with a slash is that of a child."""
        try:
            record = dict(json.loads((self.path / RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            record = dict.fromkeys(_named_by_result(self.path))
        inside = self.path.resolve()
        return {name: digest for name, digest in record.items() if inside in (inside / name).resolve().parents}


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content


def _named_by_result(folder: Path) -> list[str]:
    """The files of a folder without a record, as the first two releases left them."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if json.loads((folder / "summary.json").read_bytes()).keys() >= {"format", "swept", "jobs"}:
            tables = ["jobs", "accuracy", "selected_features", "paired_tests", "significance"]
            pages = ["summary.json", SUMMARY, "report.html", "selected_features.tex", *FIGURES]
            return pages + [f"{name}.csv" for name in tables]
    if not (folder / "results.json").is_file():
        return ["error.txt"] * (folder.parent / ".jobs" / f"{folder.name}.json").is_file()
    from dialexp.results.stored import StoredResult  # which loads pandas

    try:
        result = StoredResult.load(folder)
        names = ["results.json", SUMMARY, "report.html", *(f"{name}.csv" for name in result.tables())]
    except (ValueError, KeyError, TypeError):
        return []
    names += [".held_out.npz", ".wrong.parquet", *["explore.html", "dialogues.csv"] * bool(result.get("unlisted"))]
    names += [*FIGURES, "selected_features.tex"] * bool(result["run"]["config"].get("report", {}).get("figures"))
    names += [f"{part}/{name}" for part in ("release", "private", "publication") for name in result.get(part, [])]
    names += ["publication/SHA256SUMS"] * ("publication" in result)
    names += [row["report"] for row in result.get("explanations") or [] if row.get("report")]
    steps = [*result.get("changes", []), *result.get("neighbours", [])]
    return names + [f"{row['comparison']}/" for row in steps if row["comparison"]]
