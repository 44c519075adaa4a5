"""Which turns and calls lie in each scope: the whole dialogue, its first steps, and those in one state."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Ints
from dialexp.model.corpus import Corpus
from dialexp.model.feature import Feature, Marks, Scope
from dialexp.settings import FeatureSettings

# A turn is the user's input, then any tool calls, then the system's reply.
Part = Literal["input", "calls", "reply"]
MAX_STATES = 40


@dataclass(frozen=True)
class Window:
    scope: Scope
    inputs: Bools  # a flag per turn
    calls: Bools  # a flag per call
    replies: Bools  # a flag per turn

    def rows(self, part: Part) -> Bools:
        return {"input": self.inputs, "calls": self.calls, "reply": self.replies}[part]

    def applied(self, feature: Feature, part: Part) -> Feature:
        """The feature in this scope, which marks nothing outside it."""

        def mark(term: str, turn_rows: Ints, call_rows: Ints) -> Marks:
            turns, calls, values = feature._replace(term=term).marks(turn_rows, call_rows)
            inside = self.replies if part == "reply" else self.inputs
            return Marks(
                None if turns is None else turns & inside[turn_rows],
                None if calls is None else calls & self.calls[call_rows],
                values,
            )

        return feature._replace(scope=self.scope, marker=mark)


def windows_of(corpus: Corpus, settings: FeatureSettings) -> list[Window]:
    """The first steps end after `window` turns or as many tool calls, whichever comes first."""
    turns, size = corpus.turns, settings.window
    if turns.empty:
        return []
    everything = Window(Scope("all"), *(np.ones(len(table), bool) for table in (turns, corpus.calls, turns)))
    calls_made = pd.Series(np.bincount(corpus.turn_of_call, minlength=len(turns)))
    calls_by_its_end = calls_made.groupby(turns["dialogue"]).cumsum().to_numpy()
    inputs = (turns.groupby("dialogue").cumcount() < size).to_numpy() & (
        calls_by_its_end - calls_made.to_numpy() < size
    )

    def limited(scope: Scope, chosen: Bools) -> Window:
        calls = chosen[corpus.turn_of_call] & (corpus.calls["step"].to_numpy() < size)
        return Window(scope, chosen, calls, chosen & (calls_by_its_end <= size))

    first = f"first {size} {'steps' if len(corpus.calls) else 'turns'}"
    windows = [] if settings.early_only else [everything]
    windows.append(limited(Scope(f"first{size}", f" in the {first}", size), inputs))
    if "state" in turns:
        met = turns[inputs].groupby("state")["dialogue"].nunique().sort_values(ascending=False, kind="stable")
        for state in sorted(met[met >= settings.min_dialogues].index[:MAX_STATES]):
            scope = Scope(f"state:{state}", f" in the state {state} ({first})", size, state)
            windows.append(limited(scope, inputs & (turns["state"] == state).to_numpy()))
    return windows
