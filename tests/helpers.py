"""Small made-up data, shared by the tests."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import dialexp

EXAMPLES = Path(__file__).parents[1] / "examples"
QUICK = ["tracking=none", "significance=none"]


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
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name
