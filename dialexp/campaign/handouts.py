"""The files that leave the organiser: the release at the start, and the publication at the end."""

import io
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dialexp.campaign.draw import DRAW, PRIVATE, PUBLICATION, Draw
from dialexp.campaign.giveaways import public_columns
from dialexp.campaign.inputs import checksum
from dialexp.campaign.items import Items
from dialexp.campaign.phases import HIDDEN
from dialexp.campaign.published import SCORING
from dialexp.campaign.tasks.base import ControlTask
from dialexp.errors import DialexpError, counted
from dialexp.io import cells
from dialexp.io.folder import RunFolder
from dialexp.model.notices import Notice, note, warning
from dialexp.results.campaign import Vote
from dialexp.results.spreadsheet import as_csv
from dialexp.results.tables import votes_table
from dialexp.settings import CampaignSettings

Files = dict[str, str | bytes]  # by name


def release(
    task: ControlTask, items: Items, settings: CampaignSettings, folder: Path
) -> tuple[dict[str, str], list[str], list[Notice]]:
    """Writes release/ for the participants, and private/ for the organiser. Gives the files of each."""
    key, draw = items.key, items.draw
    assert draw is not None
    if key.answers and key.written is None and key.rows is None:
        raise DialexpError("There is no key to release. Set task.gold; task=dialogue has none, and no release.")
    columns, notices = public_columns(task, items)
    # Releasing again must not change what is scored, nor a password that has gone out.
    before = Path(settings.released).expanduser() if settings.released else folder
    if not settings.released:
        kept = Draw.kept_in(folder)
        draw = replace(draw, secret=kept.secret if kept else secrets.token_hex(16), share_of=(kept or draw).share_of)
    private: Files = {DRAW: draw.as_json(), "to_annotate.csv": _scored_table(items, draw, settings, draw.items)}
    files = _key_file(task, items, draw.phases["training"], "training_key")
    for phase, members in draw.phases.items():
        of_phase = _input_files(task, items, members, f"{phase}_", columns)
        if settings.sealed and phase in HIDDEN and members:
            kept_password = before / PRIVATE / f"{phase}.password"
            password = kept_password.read_text("utf-8").strip() if kept_password.is_file() else secrets.token_hex(12)
            private[kept_password.name], of_phase = f"{password}\n", {f"{phase}.zip": _sealed(of_phase, password)}
        files |= of_phase
    (folder / PRIVATE).mkdir(mode=0o700, exist_ok=True)
    _write(folder, PRIVATE, private)
    if not columns and key.rows is not None:
        notices.append(warning("no_inputs", "Participants get the items' ids only. Give their inputs in task.items."))
    if unkeyed := sum(item not in key.answers for item in draw.items):
        said = f"The key lacks {counted(unkeyed, 'item')}. {PRIVATE}/to_annotate.csv lists those that are worth having."
        notices.append(note("partial_key", said))
    RunFolder(folder).clear(only="release/")  # it may hold the open copy of what is now sealed
    return _write(folder, "release", files), sorted(private), notices


def publication(
    task: ControlTask, items: Items, settings: CampaignSettings, votes: list[Vote], scoring: str, folder: Path
) -> dict[str, str]:
    """Writes publication/: all that anyone needs to score again, and the by-products. Gives the files' checksums."""
    draw, key = items.draw, items.key
    assert draw is not None
    if key.written is None and key.rows is None:
        raise DialexpError("There is no key to publish. Set task.gold; task=dialogue has none.")
    files: Files = {DRAW: draw.as_json(), SCORING: scoring}
    files["scored_items.csv"] = _scored_table(items, draw, settings, key.answers)
    for prefix, members in {"": draw.items, **{f"{phase}_": part for phase, part in draw.phases.items()}}.items():
        files |= _input_files(task, items, members, prefix, list(items.inputs.fields)) | _key_file(
            task, items, members, f"{prefix}key"
        )
    by_products = {
        "vote.csv": votes,
        "disagreements.csv": [row for row in votes if len(row.votes) > 1],
        "disputed.csv": key.agreement.disputed if key.agreement else [],
    }
    files |= {name: as_csv(votes_table(rows)) for name, rows in by_products.items() if rows}
    RunFolder(folder).clear(only=f"{PUBLICATION}/")
    digests = _write(folder, PUBLICATION, files)
    _write(folder, PUBLICATION, {"SHA256SUMS": "".join(f"{digest}  {name}\n" for name, digest in digests.items())})
    return digests


def _input_files(task: ControlTask, items: Items, members: list[str], prefix: str, columns: list[str]) -> Files:
    fields = items.inputs.fields[columns]
    table = fields[~fields.index.duplicated()].reindex(members).rename(index=items.key.spellings)
    files: Files = {f"{prefix}items.csv": _verbatim(table.rename_axis("id").reset_index())}
    # The inputs' own text comes first: the key's could show which items have a key.
    written = (items.key.written or {}) | (items.inputs.written or {})
    blinded = [task.blind(written[item]) if item in written else None for item in members]
    if any(blinded) and not all(blinded):
        raise DialexpError(
            f"Only the items with a key have a text, which would show participants what is scored. "
            f"Add a .{task.ENDING} file with all items to task.items."
        )
    return files | ({f"{prefix}input.{task.ENDING}": "".join(filter(None, blinded))} if any(blinded) else {})


def _key_file(task: ControlTask, items: Items, members: list[str], stem: str) -> Files:
    key = items.key
    keyed = [item for item in members if item in key.answers]
    if key.written:
        return {f"{stem}.{task.ENDING}": "".join(key.written[item] for item in keyed)}
    return {} if key.rows is None else {f"{stem}.csv": _verbatim(key.rows.loc[keyed])}


def _scored_table(items: Items, draw: Draw, settings: CampaignSettings, keyed: Any) -> str:
    rows = [
        (items.key.spellings.get(item, item), phase)
        for phase in HIDDEN
        for item in draw.scored(phase, settings.splits.scored, keyed)
    ]
    return _verbatim(pd.DataFrame(rows, columns=["id", "phase"]))


def _verbatim(table: pd.DataFrame) -> str:
    """Programs read these files, so no cell is altered. Lists are written as JSON."""
    lists = {name: cells.text(table[name], blanks=False) for name in table if table[name].dtype == object}
    return str(table.assign(**lists).to_csv(index=False, lineterminator="\n"))


def _sealed(files: Files, password: str) -> bytes:
    """A zip file with AES-256, which 7-Zip, WinZip and bsdtar open."""
    import pyzipper

    packed = io.BytesIO()
    with pyzipper.AESZipFile(packed, "w", pyzipper.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password.encode())
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _write(folder: Path, part: str, files: Files) -> dict[str, str]:
    """Into that part of the run's folder. Gives the files' checksums."""
    RunFolder(folder).write({f"{part}/{name}": content for name, content in files.items()})
    return {name: checksum([folder / part / name]) for name in sorted(files)}
