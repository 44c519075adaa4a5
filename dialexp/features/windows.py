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
            turns, calls, values, _ = feature._replace(term=term).marks(turn_rows, call_rows)
            inside = self.replies if part == "reply" else self.inputs
            return Marks(
                None if turns is None else turns & inside[turn_rows],
                None if calls is None else calls & self.calls[call_rows],
                values,
                by_user=part == "input",
            )

        return feature._replace(scope=self.scope, marker=mark)


def outlasting(corpus: Corpus, size: int) -> Bools:
    """For each dialogue, whether it goes on after this many steps."""
    turns, calls = (np.bincount(table["dialogue"], minlength=len(corpus)) for table in (corpus.turns, corpus.calls))
    return np.asarray(np.maximum(turns, calls) > size)


def early_window(corpus: Corpus, wanted: int) -> int:
    """The longest window, up to the one that is wanted, that most dialogues outlast."""
    longest = max(corpus.turns["dialogue"].value_counts().max(), len(corpus.calls))
    return next((size for size in range(min(wanted, longest), 1, -1) if outlasting(corpus, size).mean() > 0.5), 1)


def windows_of(corpus: Corpus, settings: FeatureSettings) -> list[Window]:
    """The first steps end after `window` turns or as many tool calls, whichever comes first.

    Where only early features are wanted, they also end before most dialogues do, and never hold a closing step.
    """
    turns = corpus.turns
    if turns.empty:
        return []
    size = early_window(corpus, settings.window) if settings.early_only else settings.window
    # Flags for all but each dialogue's last.
    open_turns, open_calls = (table["dialogue"].duplicated(keep="last").to_numpy() for table in (turns, corpus.calls))
    everything = Window(Scope("all"), *(np.ones(len(table), bool) for table in (turns, corpus.calls, turns)))
    calls_made = pd.Series(np.bincount(corpus.turn_of_call, minlength=len(turns)))
    calls_by_its_end = calls_made.groupby(turns["dialogue"]).cumsum().to_numpy()
    inputs = (turns.groupby("dialogue").cumcount() < size).to_numpy() & (
        calls_by_its_end - calls_made.to_numpy() < size
    )

    def limited(scope: Scope, chosen: Bools) -> Window:
        calls = chosen[corpus.turn_of_call] & (corpus.calls["step"].to_numpy() < size)
        replies = chosen & (calls_by_its_end <= size)
        if not settings.early_only:
            return Window(scope, chosen, calls, replies)
        acts_first = calls_made.to_numpy() > 0
        calls &= open_calls | open_turns[corpus.turn_of_call]
        return Window(scope, chosen & (open_turns | acts_first), calls, replies & open_turns)

    first = f"first {size} {'steps' if len(corpus.calls) else 'turns'}"
    windows = [] if settings.early_only else [everything]
    windows.append(limited(Scope(f"first{size}", f" in the {first}", size), inputs))
    if "state" in turns:
        met = turns[inputs].groupby("state")["dialogue"].nunique().sort_values(ascending=False, kind="stable")
        for state in sorted(met[met >= settings.min_dialogues].index[:MAX_STATES]):
            scope = Scope(f"state:{state}", f" in the state {state} ({first})", size, state)
            windows.append(limited(scope, inputs & (turns["state"] == state).to_numpy()))
    return windows
