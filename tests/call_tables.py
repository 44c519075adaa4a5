"""A small made-up table of calls, for the tests of reading it."""

import numpy as np
import pandas as pd
from helpers import sides

from dialexp.readers import Table


def calls(seed=0, rows=24):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "call_id": [f"c{k}" for k in range(rows)],
            "system": ["v9", "v10"] * (rows // 2),
            "started": pd.Timestamp("2026-03-01")
            + pd.to_timedelta(np.arange(rows) * 86400 + rng.integers(1000, size=rows) * 60, "s"),
            "amount": rng.uniform(-3000, 90000, rows).round(2),
            "share": rng.integers(100, size=rows) / 100,
            "city": rng.choice(["Köln", "São Paulo"], rows),
            "note": [f'the café said "{k}", twice; then\nleft' for k in rng.integers(3, size=rows)],
            "success": np.arange(rows) % 3 > 0,
        }
    )


def load(path, **settings):
    return sides(Table(path=path, **{"time": "started"} | settings))


def assert_same(corpus, expected):
    assert corpus.versions == expected.versions
    for name in ("dialogues", "outcomes", "properties"):
        ours, theirs = (getattr(read, name).rename(columns=str.casefold) for read in (corpus, expected))
        pd.testing.assert_frame_equal(ours, theirs)
