"""What is done for large input gives the same as the plain way, and what is too large is refused."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dialects import write_lines
from hypothesis import given
from hypothesis import strategies as st

import dialexp
from dialexp import DialexpError
from dialexp.io import cells, sources
from dialexp.io.sources import MB
from dialexp.readers.chat import reader


def chats(count):
    """A thousand of them are longer than the block that is read at once. They have no ids."""
    for number in range(count):
        call = {"id": "c", "function": {"name": f"tool{number % 3}", "arguments": json.dumps({"n": number})}}
        messages = [
            {"role": "user", "content": f'ask ], {{ "{number}" é'},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "x" * 4000},
            {"role": "assistant", "content": f"answer {number}"},
        ]
        yield {"system": ["old", "new"][number % 2], "success": number % 3 == 0, "messages": messages}


def assert_same(ours, theirs):
    for name in ("dialogues", "turns", "calls"):
        pd.testing.assert_frame_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.slow
def test_two_processes_read_what_one_does(monkeypatch):
    lines = list(map(json.dumps, chats(3000)))
    lines[2500] = lines[2500][:100]
    Path("log.jsonl").write_text("\n".join(lines))
    alone = dialexp.load("log.jsonl", skip_broken=True)
    monkeypatch.setattr(reader, "LARGE", 0)
    together = dialexp.load("log.jsonl", skip_broken=True)
    assert_same(together, alone)
    assert together.notices == alone.notices
    assert len(together.dialogues) == 2999
    with pytest.raises(DialexpError, match=r"log\.jsonl line 2501"):
        dialexp.load("log.jsonl")


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.slow
def test_a_long_array_is_read_like_its_lines(indent):
    write_lines("log.jsonl", chats(2500))
    Path("log.json").write_text(json.dumps(list(chats(2500)), indent=indent, ensure_ascii=False), "utf-8")
    assert Path("log.json").stat().st_size > 2 * sources.HEAD
    assert_same(dialexp.load("log.json"), dialexp.load("log.jsonl"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda text: text[:-1000], "line 2500: not valid JSON"), (lambda text: f"{text}{{}}", "goes on after the end")],
)
def test_a_damaged_long_array_is_not_read_in_part(damage, message):
    Path("log.json").write_text(damage("[" + ",\n".join(map(json.dumps, chats(2500))) + "]"))
    with pytest.raises(DialexpError, match=message):
        dialexp.load("log.json")


@pytest.fixture
def bytes_read(monkeypatch):
    counts, read_into = [], sources._Watched.readinto
    monkeypatch.setattr(sources._Watched, "readinto", lambda *given: counts.append(read_into(*given)) or counts[-1])
    return counts


def test_a_table_past_the_limit_is_refused_from_its_size(bytes_read):
    with Path("calls.csv").open("w") as file:
        file.write("system,success\n" + "old,1\nnew,0\n" * MB)
        file.truncate(2200 * MB)  # takes no room on the disk
    with pytest.raises(DialexpError, match=r"calls\.csv is over the limit of 2,048 MB"):
        dialexp.load("calls.csv")
    assert 0 < sum(bytes_read) < 50 * MB


def zipped(piece, times):
    with (
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.csv", "w") as out,
    ):
        for _ in range(times):
            out.write(piece)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"), [("calls.zip", zipped), ("calls.csv.gz", lambda piece, times: gzip.compress(piece) * times)]
)
@pytest.mark.slow
def test_an_archive_that_unpacks_too_far_is_refused_before_it_is_parsed(name, pack, monkeypatch):
    Path(name).write_bytes(pack(b"1,1\n" * MB, 70))
    monkeypatch.setattr("dialexp.io.tables._load", pytest.fail)
    with pytest.raises(DialexpError, match="unpacks to over 256 MB"):
        dialexp.load(name)


CELLS = st.one_of(
    st.floats().map(str),
    st.integers(-(10**6), 10**6).map(str),
    st.sampled_from(["", "1.234", "12.500", "1,5", "+3", "1e3", " 4", ".5", "5.", "0x10", "NaN", "1_000", "Infinity"]),
)


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from([None, "point", "comma", "unknown"]))
def test_the_quick_way_to_numbers_agrees_with_the_full_one(written, decimal):
    quickly = cells.plain_numbers(pd.Series(written, dtype="str"), decimal)
    if quickly is not None:
        np.testing.assert_array_equal(quickly, cells.numbers(pd.Series(written, dtype=object), decimal))
