"""The manual's commands, run as a reader would type them in a clone."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from dialects import write_lines
from helpers import EXAMPLES, write

ROOT = EXAMPLES.parent
# These need a cluster, a terminal, or public data, and have tests of their own.
NOT_RUN = re.compile(r"submitit_slurm|dialexp ui|dstc2")

pytestmark = pytest.mark.slow


def commands_in(page):
    """Each `dialexp` command as its arguments, with the shell's variables filled in."""
    variables = {}
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        for line in block.splitlines():
            words = shlex.split(re.sub(r"\$(\w+)", lambda name: variables[name[1]], line), comments=True)
            if len(words) == 1 and "=" in words[0]:
                variables.update([words[0].split("=", 1)])
            elif words[:1] == ["dialexp"] and not NOT_RUN.search(line):
                yield words[1:]


@pytest.fixture(autouse=True)
def clone(in_scratch_folder):
    Path("examples").symlink_to(EXAMPLES)
    write("qrels", "1 0 a 1", "2 0 b 1")
    for run in ("run1", "run2"):
        write(run, "1 Q0 a 1 2 x", "2 Q0 c 1 2 x")
    for text in ("key.trn", "runs/copy.trn"):
        write(text, "the bus leaves at five (1)", "when does it arrive (2)")


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))])
def test_every_command_runs(cli, page):
    for arguments in commands_in(page):
        brief = [] if {"campaign", "explain", "rerun"} & set(arguments) else ["significance=none", "cv.folds=2"]
        arguments = [
            re.sub(r"^seed=range\(\d+\)$", "seed=0,1", word).replace("setA,setB,setC", "setB") for word in arguments
        ]
        brief += ["dataset=setB"] * ("experiment=paper" in arguments)
        status, _, errors = cli(*arguments, "tracking=none", *brief)
        assert status == 0, (arguments, errors)


def test_the_guide_shows_what_is_printed_and_its_tips_work(cli):
    guide = (ROOT / "docs/guide.md").read_text("utf-8")
    command = [*list(commands_in("docs/guide.md"))[1], "tracking=none", "significance=none"]
    shown = re.search(r"```\n(Run: .*?)```", guide, re.DOTALL)[1]
    assert " ".join(shown.replace("─", "").split()) in " ".join(cli(*command)[1].replace("─", "").split())
    tips = re.findall(r"^\| [^|]+ \| `([^`]+)` \|$", guide.partition("Go further")[2], re.MULTILINE)
    assert len(tips) >= 5
    for tip in tips:
        status, printed, errors = cli(*command, *shlex.split(tip))
        assert (status, "Warning" in printed) == (3 if "gate" in tip else 0, False), (tip, printed, errors)


def test_the_example_dialect_and_family_each_work_as_one_module():
    dialect, family = re.findall(r"```python\n(.*?)```", (ROOT / "docs/development.md").read_text("utf-8"), re.DOTALL)
    for folder in ("dialexp", "conf"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    Path("dialexp/readers/chat/dialects/acme.py").write_text(dialect)
    Path("dialexp/features/families/apologies.py").write_text(family)
    parts = [{"kind": "invoke", "tool": "find", "with": {}}, {"kind": "outcome", "value": "none", "ok": False}, "Sorry"]
    messages = [{"role": "assistant", "content": parts}]
    write_lines("log.jsonl", [{"system": k // 2, "success": k % 2, "messages": messages} for k in range(4)])
    script = (
        "from dialexp.features import FeatureSet; from dialexp.readers import Chat, read\n"
        "from dialexp.dataset.roles import choose_sides; settings = Chat(path='log.jsonl')\n"
        "features = FeatureSet().extract(choose_sides(read(settings), settings))\n"
        "print(features.values([features.names.index(name) for name in ('apologies/all', 'tool_errors/all')])[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[1. 1.]\n"
