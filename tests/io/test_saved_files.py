import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from call_tables import assert_same, calls, load
from helpers import notes_of, warnings_of
from hypothesis import given, settings
from hypothesis import strategies as st

import dialexp
from dialexp import DialexpError
from dialexp.io import cells
from dialexp.io.dates import Calendar


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    delimiter=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("'", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    dates=st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%SZ",
            "%d/%m/%Y %H:%M",
            "%m/%d/%Y %I:%M %p",
            "%d.%m.%y %H:%M",
            "%d %B %Y %H:%M",
            "%b %d, %Y %H:%M",
            "%a, %d %b %Y %H:%M:%S GMT",
            "%Y/%m/%d %H:%M",
        ]
    ),
    answers=st.sampled_from(
        [("yes", "no"), ("TRUE", "false"), ("Pass", "Fail"), ("success", "failure"), ("1", "0"), ("+1", "-1")]
    ),
    untidy=st.sets(st.sampled_from(["title", "empty rows", "empty columns", "headers", "labels", "percent"])),
)
@pytest.mark.slow
def test_files_as_people_save_them(seed, delimiter, marks, encoding, newline, dates, answers, untidy):
    clean = calls(seed)
    saved, spell = clean.copy(), str.maketrans({",": marks[0], ".": marks[1]})
    saved["started"], saved["success"] = clean["started"].dt.strftime(dates), np.where(clean["success"], *answers)
    saved["amount"] = [f"{amount:,.2f}".translate(spell) for amount in clean["amount"]]
    saved["share"] = [
        f"{share:.0%}" if "percent" in untidy else f"{share}".translate(spell) for share in clean["share"]
    ]
    if "labels" in untidy:
        saved.loc[[2, 5], "system"] = " " + saved["system"].str.upper() + " "
        saved.loc[3, "city"] = saved["city"][3].lower() + " "
    rows = [[f" {name.title()} " if "headers" in untidy else name for name in saved], *saved.to_numpy().tolist()]
    if "empty columns" in untidy:
        rows = [["", *row[:3], "", *row[3:], ""] for row in rows]
    if "empty rows" in untidy:
        rows = [[], *rows[:5], [""] * len(rows[0]), [], *rows[5:], []]
    if "title" in untidy:
        rows = [["Calls, March; all"], ["System", "export 2"], *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    Path("saved.csv").write_bytes(text.getvalue().replace("\r\n", "\n").replace("\n", newline).encode(encoding))
    assert_same(load("saved.csv"), dialexp.make_corpus(clean, time="started"))


def archived(path, content):
    if path.endswith(".zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("logs/calls.csv", content)
            archive.writestr("__MACOSX/logs/._calls.csv", "junk")
    else:
        with tarfile.open(path, "w:gz") as archive:
            member = tarfile.TarInfo("../calls.csv")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


WRITERS = {
    "calls.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "calls.parquet": lambda frame, path: frame.to_parquet(path),
    "calls.json": lambda frame, path: frame.to_json(path, orient="records", date_format="iso", indent=2),
    "columns.json": lambda frame, path: frame.to_json(path, date_format="iso"),
    "calls.jsonl": lambda frame, path: frame.assign(started=frame["started"].dt.as_unit("ms").astype(int)).to_json(
        path, orient="records", lines=True
    ),
    "calls.zip": lambda frame, path: archived(path, frame.to_csv(index=False).encode()),
    "calls.tar.gz": lambda frame, path: archived(path, frame.to_csv(index=False).encode()),
} | {
    f"calls.csv.{ending}": lambda frame, path, pack=pack: Path(path).write_bytes(pack(frame.to_csv().encode()))
    for ending, pack in [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda raw: pa.compress(raw, "zstd", asbytes=True)),
    ]
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.slow
def test_every_file_type_gives_the_same_corpus_and_nothing_is_unpacked(name):
    WRITERS[name](calls(), name)
    assert_same(load(name), dialexp.make_corpus(calls(), time="started"))
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    ("line", "cause"), [("c,v9", "2 cells"), ("c,v9" + ",1" * 9, "11 cells"), ('c,v9,"open', "quotation mark")]
)
def test_a_broken_row_is_named(line, cause):
    lines = calls().drop(columns="note").to_csv(index=False).splitlines()
    Path("calls.csv").write_text("\n".join([*lines[:4], line, *lines[4:]]))
    with pytest.raises(DialexpError, match=f"calls.csv line 5: .*{cause}"):
        load("calls.csv")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("deep.json", lambda: b"[" * 100_000, "nested deeper"),
        ("long.jsonl", lambda: b'{"a": "' + b"x" * 2**26 + b'"}', "over the limit of 64 MB"),
        ("bomb.csv.bz2", lambda: bz2.compress(b"0" * 2**24) * 40, "unpacks to over"),
        ("blank.jsonl.bz2", lambda: bz2.compress(b"\n" * 2**24) * 40, "unpacks to over"),
        ("cut.csv.gz", lambda: gzip.compress(calls().to_csv().encode())[:-20], "cannot be read"),
        ("empty.csv", bytes, "is empty"),
        ("photo.csv", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "photo.csv is not text"),
        ("program.csv", lambda: b"ELF" + bytes(range(1, 9)) * 20, "program.csv is not a table"),
    ],
)
@pytest.mark.slow
def test_limits_and_damage(name, content, message):
    Path(name).write_bytes(content())
    with pytest.raises(DialexpError, match=message):
        load(name)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("$1,234.50", 1234.5), ("12,5 %", 0.125), ("−3", -3), ("(4.5)", -4.5), ("1e-3", 0.001), ("1.234,5 €", 1234.5)],
)
def test_numbers(cell, value):
    assert cells.numbers(pd.Series([cell], dtype="str"))[0] == value


def test_rows_swallowed_by_stray_quotation_marks_get_a_warning():
    lines = calls().drop(columns="note").to_csv(index=False).splitlines()
    lines[3], lines[8] = (
        line.replace(city, mark)
        for line, mark in [(lines[3], '"open'), (lines[8], '15"')]
        for city in [line.split(",")[5]]
    )
    Path("calls.csv").write_text("\n".join(lines))
    assert "line 4 has a cell that seems to hold whole rows" in warnings_of(load("calls.csv"))[0]


@pytest.mark.parametrize(
    "spelt",
    [
        "2026-03-04T11:30:00Z",
        "2026-03-04 12:30",
        "20260304T1230",
        "2026-03-04 17:00:00.000+05:30",
        "2026-03-04 11:30:00 UTC",
        "04.03.2026 12:30 CET",
        "Mar 4, 2026 6:30 AM EST",
        "4 March 2026 13:30 GMT+2",
        "Wed Mar 04 11:30:00 +0000 2026",
        "Wed Mar 04 2026 12:30:00 GMT+0100",
        "March 4th, 2026 12:30 pm",
    ],
)
def test_dates_with_and_without_a_zone(spelt):
    moments = Calendar("Europe/Paris").read(pd.Series([spelt, "2026-03-05", "13.03.2026"], name="at"))
    assert moments.dt.strftime("%m-%d %H:%M").tolist() == ["03-04 12:30", "03-05 00:00", "03-13 00:00"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "👍🏽 ★ é退Я"),
        ("utf-8", "Ã© Ω≈ç√∫ █▓░"),
        ("utf-8-sig", "é"),
        ("utf-16", "é退"),
        ("utf-16-be", "plain"),
        ("cp1252", "it’s São Paulo"),
        ("cp1251", "где мой заказ"),
        ("cp932", "明日の予約を変更したいのですが、よろしくお願いします。"),
        ("gb18030", "我的订单在哪里？我想要退款，谢谢你的帮助。"),
    ],
)
@pytest.mark.slow
def test_a_log_in_any_usual_encoding(encoding, words):
    lines = f'{{"messages": [{{"role": "user", "content": "{words}"}}]}}\r\n' * 30
    Path("log.jsonl").write_bytes(lines.encode(encoding))
    corpus = dialexp.load("log.jsonl")
    assert corpus.turns["text"].tolist() == [words] * 30
    assert (f"read as {encoding}" in " ".join(notes_of(corpus))) != encoding.startswith("utf")


def test_a_long_log_is_not_misjudged_by_where_its_head_ends():
    Path("log.jsonl").write_text(f'{{"messages": [{{"role": "user", "content": "{"退" * 1000}"}}]}}\n' * 2000, "utf-8")
    assert set(dialexp.load("log.jsonl").turns["text"]) == {"退" * 1000}


def test_what_loggers_write_beyond_strict_json():
    Path("log.jsonl").write_text(
        '{"score": NaN, "messages": [{"role": "user", "content": "\\ud83d\\udc4d\\t\\ud83d"}]}'
    )
    assert dialexp.load("log.jsonl").turns["text"][0] == "👍\t?"


@pytest.mark.parametrize("quoted", [False, True])
def test_a_tsv_files_quotation_marks_are_text_unless_it_quotes_throughout(quoted):
    notes = ['"Hello" is all that she said', '"so it was never closed again', 'it is a disk of 15"'] * 8
    options = {} if quoted else {"quoting": csv.QUOTE_NONE}
    calls().assign(note=notes).to_csv("calls.tsv", sep="\t", index=False, **options)
    assert dialexp.load("calls.tsv").properties["note"].tolist() == notes


@pytest.mark.parametrize("number", [46085.5, 20260304120000, 1772625600, 1772625600_000, 1772625600 * 10**9])
def test_dates_as_numbers(number):
    assert Calendar().read(pd.Series([number]))[0] == pd.Timestamp("2026-03-04 12:00", tz="UTC")


@pytest.mark.parametrize("name", ["calls.csv", "calls.jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8", "klingon"])
def test_a_wrong_encoding_is_named(name, encoding):
    Path(name).write_bytes('{"city": "Köln"}'.encode("cp1252"))
    with pytest.raises(DialexpError, match=f"not text in {encoding}. Correct dataset.encoding"):
        load(name, encoding=encoding)
