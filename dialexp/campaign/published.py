"""The settings that a publication carries, so that its folder alone gives the campaign's scores."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from dialexp import campaign
from dialexp.campaign.draw import DRAW, PRIVATE, PUBLICATION
from dialexp.errors import DialexpError, listing

SCORING = "scoring.json"
SETTINGS = ("task", "seed", "alpha", "splits", "breakdown", "capacities", "marks", "summary", "coherence")
# These say where the organiser's files are, and how they were saved.
OF_FILES = ("gold", "submissions", "items", "annotations", "annotators", "public", "phase", "encoding", "sheet")
TARGET = re.compile(r'"_target_": ([^,}]*)')
BUILT_IN = [f"dialexp.campaign.{name}" for name in campaign.__all__]

Json = dict[str, Any]


def scoring_settings(config: Mapping[str, Any], task_name: str) -> str:
    """The content of scoring.json."""
    settings = {key: config[key] for key in SETTINGS}
    settings["task"] = {key: value for key, value in config["task"].items() if key not in OF_FILES}
    return json.dumps({"task_name": task_name, "settings": settings}, ensure_ascii=False, indent=1)


def as_published(config: Json, task_name: str, given: Collection[str]) -> tuple[Json, str, list[str]]:
    """The config and the task's name, with the settings and the files of the publication that `released` names.

    The keys that were `given` keep their values; those that thus differ from the campaign's come third.
    """
    folder = Path(config["released"] or "").expanduser()
    folder = folder if (folder / SCORING).is_file() else folder / PUBLICATION
    if not config["released"] or not (folder / SCORING).is_file() or (folder.parent / PRIVATE / DRAW).is_file():
        return config, task_name, []
    try:
        content = json.loads((folder / SCORING).read_bytes())
        published, name = {key: content["settings"][key] for key in SETTINGS}, str(content["task_name"])
        is_same_task = published["task"]["_target_"] == config["task"]["_target_"]
    except (ValueError, LookupError, TypeError):
        raise DialexpError(f"{folder / SCORING} is damaged. Get the publication again.") from None
    _check_parts(published, config)
    if "task" in given and not is_same_task:
        raise DialexpError(f"That publication is of task={name}. Set that, or leave task out.")
    own = config["task"]
    files = {
        "gold": own["gold"] or _found(folder, "key.*"),
        "items": own["items"] or _found(folder, "input.*", "items.csv"),
    }
    merged = (
        config | published | {"task": {key: own[key] for key in OF_FILES if key in own} | published["task"] | files}
    )
    differing = []
    for key in (key for key in given if key != "task" and key.partition(".")[0] in SETTINGS):
        *path, last = key.split(".")
        ours, theirs = config, merged
        for part in path:
            ours, theirs[part] = ours.get(part) or {}, theirs.get(part) or {}
            theirs = theirs[part]
        differing += [key] * (theirs.get(last) != ours.get(last) and last not in OF_FILES)
        theirs[last] = ours.get(last)
    return merged, name, differing


def _found(folder: Path, *patterns: str) -> Any:
    files = [str(file) for pattern in patterns for file in sorted(folder.glob(pattern))]
    return files if len(files) > 1 else next(iter(files), None)


def _check_parts(published: Json, config: Json) -> None:
    """A publication comes from somebody else, so it may name no code and no variable that the user has not."""
    text, own = json.dumps(published), TARGET.findall(json.dumps(config))
    foreign = [name for name in TARGET.findall(text) if name not in own and name.strip('"') not in BUILT_IN]
    if foreign := foreign + re.findall(r"\$\{[^}]*\}?", text):
        raise DialexpError(
            f"That campaign was scored with code of its own ({listing(foreign, 3)}). Get it from the organiser, "
            "and name it in task or task.measures as they did."
        )
