"""A simulated bus information line, whose true causes are known (docs/datasets.md lists them)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dialexp.io.dates import Calendar
from dialexp.readers.logs import Logs
from dialexp.settings import SimulatedSettings

STOPS = ("forbes", "murray", "downtown", "the airport", "oakland", "shady avenue", "the museum", "penn station")
TIMES = ("now", "in an hour", "at five", "tomorrow morning", "after eight", "as soon as possible")
# A state's prompt, and the ways to answer it.
SCRIPT = {
    "origin": ("Where are you leaving from?", ("{origin}", "from {origin}", "i am at {origin}")),
    "destination": ("Where are you going?", ("{goal}", "to {goal}", "i need to get to {goal}")),
    "time": ("When do you want to travel?", ("{time}", "{time} please", "leaving {time}")),
    "confirm": ("From {origin} to {goal}, {time}. Is that right?", ("yes", "yes it is", "that's right")),
    "result": ("Take the next bus from {origin}. Anything else?", ("no thank you", "goodbye", "that's all")),
}
NOISE = ("uh", "um", "the", "four", "bus", "what", "and", "no")
UNKNOWN = "<unk>"
ATTEMPTS = 3
FIRST_MONDAY = pd.Timestamp("2026-01-05")


@dataclass(frozen=True)
class Bot:
    mishearing: float = -1.9  # log-odds that a turn is not understood
    delay: float = 0.9  # typical seconds before the system speaks
    gain: float = 0.0  # decibels added to the recording


VERSIONS = {
    "recogniser": (Bot(mishearing=-0.5), Bot(mishearing=-2.4)),
    "architecture": (Bot(), Bot(delay=1.8, gain=9.0)),
    "nothing": (Bot(), Bot()),
}


def simulate(settings: SimulatedSettings) -> Logs:
    """Simulated calls of an old and a new version, half each."""
    rng = np.random.default_rng([settings.seed, list(VERSIONS).index(settings.change)])
    dialogues, turns = [], []
    for number in range(settings.size):
        side = int(number >= settings.size // 2)
        # Each version runs for four whole weeks, so both meet the same traffic.
        start = FIRST_MONDAY + pd.Timedelta(seconds=int(86400 * 28 * (side + rng.random())))
        weekend_night = (start - pd.Timedelta(hours=5)).day_of_week in (4, 5) and not 5 <= start.hour < 21
        spoken, success = _call(VERSIONS[settings.change][side], weekend_night, rng)
        turns += [{"dialogue": number, **turn} for turn in spoken]
        dialogues.append({"system": ("old", "new")[side], "time": start, "success": success})
    fields = pd.DataFrame(dialogues)
    ids = [f"simulated-{number:03}" for number in range(settings.size)]
    index = pd.DataFrame({"id": ids, "place": ids, "time": Calendar.of(settings).read(fields["time"])})
    return Logs(fields, index, pd.DataFrame(turns), format="simulated", system_first=True, simulated=True)


def _call(version: Bot, weekend_night: bool, rng: np.random.Generator) -> tuple[list[dict[str, Any]], bool]:
    """Each misheard turn and each long wait wears the caller down; success is patience left at the end."""
    origin, goal = (STOPS[stop] for stop in rng.permutation(len(STOPS))[:2])
    trip = {"origin": origin, "goal": goal, "time": TIMES[rng.integers(len(TIMES))]}
    mishearing = version.mishearing + rng.normal(0, 0.5) + 1.5 * weekend_night
    delay = version.delay * rng.lognormal(0, 0.45)
    patience = rng.normal(4.2, 1.0)
    level = rng.normal(60, 3) + version.gain
    pace = rng.lognormal(-0.95, 0.15)

    turns: list[dict[str, Any]] = []
    clock, annoyance = 0.0, 0.0
    for state, (prompt, answers) in SCRIPT.items():
        for attempt in range(ATTEMPTS):
            again = attempt > 0
            said = answers[rng.integers(len(answers))].format(**trip).split()
            missed = rng.random() < 1 / (1 + math.exp(-mishearing))
            heard = [_garbled(word, rng) for word in said] if missed else said
            system_text = "Sorry, I didn't get that. " * again + prompt.format(**trip)
            system_end = clock + 0.33 * len(system_text.split())
            user_start = system_end + max(rng.normal(0.6, 0.55), -1.0)
            user_end = user_start + pace * len(said) + rng.gamma(4, 0.08)
            power, swing = level + rng.normal(0, 1.5), rng.gamma(16, 0.3)
            turns.append(
                {
                    "state": state,
                    "system_text": system_text,
                    "text": " ".join(word for word in heard if word != UNKNOWN),
                    "system_start": clock,
                    "system_end": system_end,
                    "user_start": user_start,
                    "user_end": user_end,
                    "reprompts": float(again),
                    "parse_errors": float(missed),
                    "unrecognized_words": float(heard.count(UNKNOWN)),
                    "asr_confidence": rng.beta(3, 4) if missed else rng.beta(9, 2),
                    "power_mean": power,
                    "power_max": power + 2.5 * swing,
                    "power_sd": swing,
                }
            )
            wait = delay * rng.lognormal(0, 0.15)
            clock = user_end + wait
            annoyance += missed + 0.9 * max(wait - 1, 0)
            if not missed:
                break
    return turns, bool(annoyance < patience)


def _garbled(word: str, rng: np.random.Generator) -> str:
    return (UNKNOWN, NOISE[rng.integers(len(NOISE))], word)[rng.integers(3)]
