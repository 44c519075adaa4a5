"""A small simulated campaign: four recognisers on two languages."""

from pathlib import Path

import numpy as np

WORDS = {
    "en": "the next bus to the airport leaves from here at five when does it arrive in town",
    "fr": "le prochain bus pour la gare part ici à cinq heures quand arrive en ville",
}
# Each recogniser's chance of getting a word wrong, per language. The first two are equally good.
MISHEARING = {"amber": (0.08, 0.12), "birch": (0.08, 0.12), "cedar": (0.1, 0.4), "dune": (0.35, 0.4)}


def write_example(folder: Path, seed: int) -> dict[str, str]:
    """Returns the task's settings for these files."""
    rng = np.random.default_rng(seed)
    (folder / "submissions").mkdir(parents=True, exist_ok=True)
    files: dict[str, list[str]] = {"items.csv": ["id,language,simulated"], "key.trn": []}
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
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    return {
        "gold": str(folder / "key.trn"),
        "submissions": str(folder / "submissions"),
        "items": str(folder / "items.csv"),
    }
