"""Small made-up data, shared by the tests."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import dialexp
from dialexp.dataset.roles import choose_sides, resolve_roles
from dialexp.features.call_flags import call_flags
from dialexp.model.notices import texts
from dialexp.readers import read

EXAMPLES = Path(__file__).parents[1] / "examples"
CASES = Path(__file__).parent / "cases"
QUICK = ["tracking=none", "significance=none"]
# The rows of the paper's Table 2, but for the words themselves.
TABLE_2 = {"turns", "reprompts", "duration", "hour", "evening", "weekend", "weekend_night", "parse_errors"}
TABLE_2 |= {"unrecognized_words", "words", "repeated_words", "unique_words", "turn_length", "words_per_minute"}
TABLE_2 |= {"failed_prompt_rate", "failed_prompts", "utterance_length", "barge_ins", "barge_in_seconds"}
TABLE_2 |= {"machine_user_pause", "user_machine_pause", "power_mean", "power_max", "power_sd"}


def warnings_of(step):
    return texts(step.notices, "warning")


def notes_of(step):
    return texts(step.notices, "note")


def turns_of(logs):
    """Each turn with the names of its tools, and how many of their calls failed, were repeats or were malformed."""
    flags = call_flags(logs.calls).groupby(logs.calls["turn"]).sum()
    names = logs.calls.groupby("turn")["tool"].agg("\n".join)
    return logs.turns.join(flags).assign(tools=names).fillna({"tools": "", **dict.fromkeys(flags, 0)})


def quick(*overrides):
    return dialexp.run([*QUICK, *overrides])


def process(*arguments, **options):
    """The command line in a process of its own."""
    command = [sys.executable, "-m", "dialexp", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def planted(seed=0, rows=600, noise=10):
    """`cause` shifts and harms, `loud` only shifts, and `luck` only predicts."""
    rng = np.random.default_rng(seed)
    new = np.arange(rows) >= rows // 2
    cause, loud, luck = rng.normal(size=rows) + new, rng.normal(size=rows) + 2 * new, rng.normal(size=rows)
    columns = {"system": np.where(new, "new", "old"), "cause": cause, "loud": loud, "luck": luck}
    columns["success"] = rng.logistic(size=rows) < 1.2 - 1.2 * cause + luck
    return pd.DataFrame(columns | {f"noise{k}": rng.normal(size=rows) for k in range(noise)}).round(3)


def runs_in(client, experiment="dialexp"):
    number = client.get_experiment_by_name(experiment).experiment_id
    return client.search_runs([number], order_by=["attributes.start_time ASC"])


def campaign(*overrides):
    return dialexp.run(["--config-name", "campaign", "tracking=none", *overrides])


def write(name, *lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def sides(settings):
    return choose_sides(read(settings), settings)


def corpus_of(settings):
    return resolve_roles(read(settings), settings)
