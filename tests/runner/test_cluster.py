import os
from pathlib import Path

import pytest
from helpers import write

from dialexp.runner.cluster import Cluster


@pytest.fixture
def slurm(monkeypatch):
    """Stand-ins for Slurm's commands, by which job 7_0 was killed and 7_1 still runs."""
    write("bin/sacct", "#!/bin/sh", "printf 'JobID|State|NodeList\\n7_0|OUT_OF_MEMORY|a\\n7_1|RUNNING|a\\n'")
    write("bin/scancel", "#!/bin/sh", f'echo "$1" >> "{Path.cwd()}/cancelled"')
    for command in Path("bin").iterdir():
        command.chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")


def test_only_this_attempts_running_jobs_are_cancelled(slurm):
    Path("submitted").mkdir()
    cluster = Cluster("submitit_slurm", f"{Path.cwd()}/submitted/%j")
    write("submitted/3/3_submitted.pkl")
    earlier = cluster.job_ids()
    for job in ("7_0", "7_1"):
        write(f"submitted/{job}/{job}_submitted.pkl")
    cluster.see_through(cluster.job_ids() - earlier, wait=False)
    assert Path("cancelled").read_text().split() == ["7_1"]
