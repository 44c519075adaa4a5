"""A small simulated campaign: four recognisers on two languages."""

from pathlib import Path

import numpy as np

from dialexp.io.folder import RunFolder

WORDS = {
    "en": "the next bus to the airport leaves from here at five when does it arrive in town",
    "fr": "le prochain bus pour la gare part ici à cinq heures quand arrive en ville",
}
# Each recogniser's chance of getting a word wrong, per language. The first two are equally good.
MISHEARING = {"amber": (0.08, 0.12), "birch": (0.08, 0.12), "cedar": (0.1, 0.4), "dune": (0.35, 0.4)}
PLAN = ("training", "training", "dry_run", "test", "test")  # the phases of each five items
INTENTS = ("times", "route", "fare", "help", "goodbye")
MISTAKING = {True: 0.35, False: 0.05}  # the chance of a wrong intent, by whether a word was misheard


def write_example(home: Path, seed: int) -> dict[str, str]:
    """Writes example/ in a run's folder, and returns the task's settings for those files."""
    rng = np.random.default_rng(seed)
    files: dict[str, list[str]] = {"items.csv": ["id,language,simulated"], "key.trn": []}
    garbled: dict[str, list[bool]] = {name: [] for name in MISHEARING}
    for place, (language, text) in enumerate(WORDS.items()):
        for number in range(60):
            item = f"{language}-{number:02}"
            said = rng.choice(text.split(), rng.integers(4, 12))
            files["items.csv"].append(f"{item},{language},yes")
            files["key.trn"].append(f"{{ uh / @ }} {' '.join(said)} ({item})")
            for name, chances in MISHEARING.items():
                heard = [
                    rng.choice(["", "oh", f"{word} ah"]) if rng.random() < chances[place] else word for word in said
                ]
                files.setdefault(f"submissions/{name}.trn", []).append(f"{' '.join(heard)} ({item})")
                garbled[name].append(heard != list(said))
    files |= _own_phases(files["items.csv"], files["key.trn"]) | _intents(files["items.csv"], garbled, rng)
    RunFolder(home).write({f"example/{name}": "\n".join(lines) + "\n" for name, lines in files.items()})
    folder = home / "example"
    return {
        "gold": str(folder / "key.trn"),
        "submissions": str(folder / "submissions"),
        "items": str(folder / "items.csv"),
    }


def _own_phases(items: list[str], key: list[str]) -> dict[str, list[str]]:
    """The items with phases that the organiser chose, and the key as it grows: at first, and for the scoring."""
    header, *rows = items
    phases = [PLAN[number % len(PLAN)] for number in range(len(rows))]
    return {
        "planned_items.csv": [f"{header},phase", *map(",".join, zip(rows, phases, strict=True))],
        "training_key.trn": [line for line, phase in zip(key, phases, strict=True) if phase == "training"],
        "partial_key.trn": [line for number, line in enumerate(key) if phases[number] == "training" or number % 2],
    }


def _intents(items: list[str], garbled: dict[str, list[bool]], rng: np.random.Generator) -> dict[str, list[str]]:
    """The next stage of a chain: a label for each item."""
    ids, meant = [row.partition(",")[0] for row in items[1:]], rng.integers(len(INTENTS), size=len(items) - 1)
    files = {
        "intents.csv": ["id,label,simulated", *(f"{item},{INTENTS[k]},yes" for item, k in zip(ids, meant, strict=True))]
    }
    for name, misheard in garbled.items():
        taken = meant - (rng.random(len(ids)) < [MISTAKING[wrong] for wrong in misheard])
        files[f"intents/{name}.csv"] = [
            "id,label",
            *(f"{item},{INTENTS[k]}" for item, k in zip(ids, taken, strict=True)),
        ]
    return files
