import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# Resolved before any test changes the working folder.
DATA = Path(os.environ["DIALEXP_DATA"]).resolve() if os.environ.get("DIALEXP_DATA") else None


@pytest.fixture(scope="session")
def data():
    if DATA is None:
        pytest.skip("set DIALEXP_DATA to the folder of public data (see docs/development.md)")
    return DATA


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
