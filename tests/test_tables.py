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
from helpers import QUICK, planted, quick, runs_in
from hypothesis import given, settings
from hypothesis import strategies as st

import dialexp
from dialexp import DialexpError
from dialexp.features import FeatureSet
from dialexp.features.catalogue import OF_DIALOGUES, OF_TURNS
from dialexp.readers import Table, Turns, cells

EXAMPLES = Path(__file__).parents[1] / "examples"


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
    return Table(path=path, **{"time": "started"} | settings).load()


def assert_same(corpus, expected):
    assert corpus.systems == expected.systems
    for name in ("dialogues", "outcomes", "properties"):
        ours, theirs = (getattr(own, name).rename(columns=str.casefold) for own in (corpus, expected))
        pd.testing.assert_frame_equal(ours, theirs)


@settings(max_examples=60)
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
def test_every_file_type_gives_the_same_corpus_and_nothing_is_unpacked(name):
    WRITERS[name](calls(), name)
    assert_same(load(name), dialexp.make_corpus(calls(), time="started"))
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_file_and_a_frame_give_the_same_result():
    planted().to_csv("calls.csv", index=False)
    ours, theirs = (
        quick("dataset=table", "dataset.path=calls.csv").to_dict(),
        dialexp.compare(planted(), overrides=QUICK).to_dict(),
    )
    assert ours | {"run": None} == theirs | {"run": None}


def test_columns_are_recognised_by_kind():
    frame = calls().assign(
        userId=7, row=range(24), ticket=[f"T-{k}x" for k in range(24)], epoch_ms=np.arange(24) * 7 + 1.77e12
    )
    frame["talk_time"], frame["paid"] = ["0:01:30", "0:02:00"] * 12, ["yes", "no", "no"] * 8
    frame.to_csv("calls.csv", index=False)
    corpus = load("calls.csv", time=None)
    names = FeatureSet().extract(corpus).names
    assert [name for name in names if not name.startswith("word:")] == [
        "amount",
        "share",
        "talk_time",
        "paid",
        "city=Köln",
        "city=São Paulo",
    ]
    assert "word:café/all" in names
    assert corpus.properties["talk_time"][0] == 90


def test_sides_by_file_by_time_and_by_sample():
    frame = calls().drop(columns="system")
    frame[:10].to_csv("z.csv", index=False)
    frame[10:].rename(columns=str.upper).to_csv("a.csv", index=False)
    assert load(["z.csv", "a.csv"]).systems == ("z", "a")
    assert np.bincount(load("*.csv", split_at="2026-03-07").side).tolist() == [6, 18]
    assert np.bincount(load("*.csv", split_at="median").side).tolist() == [12, 12]
    drawn = [load("*.csv", sample=16, seed=seed).dialogues for seed in (0, 0, 1)]
    assert drawn[0]["system"].value_counts().tolist() == [8, 8]
    assert drawn[0].equals(drawn[1])
    assert not drawn[0].equals(drawn[2])


@pytest.mark.parametrize(
    "order", [("old", "new"), ("Before", "After"), ("control", "treatment"), ("v9", "v10"), ("1.9", "1.10")]
)
def test_the_usual_baseline_is_taken_and_said(order):
    calls().assign(system=[*order[::-1]] * 12).to_csv("calls.csv", index=False)
    corpus = load("calls.csv")
    assert corpus.systems == order
    assert f"Took {order[0]} as the baseline" in corpus.remarks.notes[0]


def test_dialogues_without_an_outcome_are_counted_per_system(cli):
    frame = planted().astype({"success": object})
    frame.loc[:59, "success"] = None
    frame.to_csv("calls.csv", index=False)
    _, printed, _ = cli(*QUICK, "dataset=table", "dataset.path=calls.csv", "hydra.run.dir=out")
    assert dialexp.Result.load("out")["data"]["skipped"] == {"dialogues of old without the outcome success": 60}
    for shown in (printed, Path("out/report.html").read_text()):
        assert "of old without the outcome success" in shown
        assert "20.0% of old, 0.0% of new" in shown


def test_an_outcome_that_mlflow_cannot_name_keeps_its_own_elsewhere(store):
    planted().rename(columns={"success": "pass@1"}).to_csv("calls.csv", index=False)
    result = dialexp.run(["dataset=table", "dataset.path=calls.csv", "dataset.outcome=pass@1", "significance=none"])
    assert "pass@1 fell" in result.to_html()
    assert result["gaps"][0]["difference"] in [
        v for k, v in runs_in(store)[0].data.metrics.items() if k.startswith("gap/pass_1")
    ]


@pytest.mark.parametrize(
    ("columns", "message", "fix"),
    [
        (
            {"system": ["a", "b", "c"] * 8},
            r"3 versions: a \(8\), b \(8\), c \(8\)",
            {"baseline": "a", "alternate": ["b", "c"]},
        ),
        ({"success": ["won", "lost", "left"] * 8}, "line 2: .*success_labels", {"success_labels": ["Won"]}),
        ({"started": ["03/04/2026", "05/04/2026"] * 12}, "date_order=dmy", {"date_order": "dmy"}),
        ({"amount": ["1,234", "2,500"] * 12}, "decimal=comma", {"decimal": "comma"}),
        ({"call_id": "same"}, "Duplicate id 'same' at calls.csv line 2 and at calls.csv line 4", {"id": "amount"}),
        ({"system": "only"}, "One side is empty", {"split_at": "median"}),
        ({"success": True}, "constant", {"outcome": "amount"}),
        ({"started": ["2026-03-01"] * 23 + ["soon"]}, "line 25: 'soon'", {"time": None}),
    ],
)
def test_what_cannot_be_read_names_the_setting_that_decides(columns, message, fix):
    frame = calls().drop(columns=["note", "share"]).assign(**columns)
    frame.to_csv("calls.csv", index=False, sep=";")
    with pytest.raises(DialexpError, match=message):
        load("calls.csv")
    assert len(load("calls.csv", **fix)) == 24


def test_a_version_that_the_command_line_made_a_number_is_not_guessed():
    calls().assign(system=["1.1", "1.10"] * 12).to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="Quote it"):
        load("calls.csv", baseline=1.1)
    assert load("calls.csv", baseline="1.10").systems == ("1.10", "1.1")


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
        ("photo.csv", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "photo.csv"),
    ],
)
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


def test_the_example_of_turns_has_all_of_table_2_in_any_row_order_and_under_any_names():
    corpus = Turns(path=str(EXAMPLES / "calls.csv")).load()
    paper = {name for name, meaning in (OF_DIALOGUES | OF_TURNS).items() if meaning.paper}
    assert paper <= {feature.measures for feature in FeatureSet().extract(corpus).about}
    assert corpus.system_first

    frame = pd.read_csv(EXAMPLES / "calls.csv").sort_values(["dialogue_id", "start"], ascending=[True, False])
    frame = frame.rename(columns={"dialogue_id": "Anruf", "speaker": "Wer", "parse_errors": "nomatch"})
    frame.replace({"user": "Kunde"}).to_excel("calls.xlsx", index=False)
    mapped = [
        "dataset.id=Anruf",
        "dataset.columns.speaker=wer",
        "dataset.columns.parse_errors=nomatch",
        "dataset.user_labels=kunde",
    ]
    assert quick("dataset=turns", "dataset.path=calls.xlsx", *mapped)["data"]["fingerprint"] == corpus.fingerprint()


def test_a_dialogue_with_two_outcomes_is_refused():
    frame = pd.read_csv(EXAMPLES / "calls.csv")
    frame.loc[1, "success"] = "maybe"
    frame.to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="several values of 'success'"):
        Turns(path="calls.csv").load()


def test_the_guide_finds_the_failing_tool():
    result = quick(
        "dataset=chat",
        f"dataset.path=[{EXAMPLES}/old.jsonl,{EXAMPLES}/new.jsonl]",
        "dataset.outcome=solved",
        "dataset.group=task",
    )
    assert result["data"]["simulated"]
    assert result["findings"][0]["feature"] == "tool:find_order/all"
    assert "tool_errors/all" in result["findings"][0]["related"]


def warnings_for(frame, **settings):
    frame.to_csv("calls.csv", index=False)
    return "\n".join(load("calls.csv", **settings).remarks.warnings)


def test_forgotten_settings_get_warnings():
    assert "dataset.group=user_id" in warnings_for(calls().assign(user_id=np.arange(24) // 2))
    assert "lower_is_better=cost" in warnings_for(calls().assign(cost=range(24)), outcome="cost")
    assert "no city is koln" in warnings_for(calls(), outcome="city", success_labels=["São Paulo", "Koln"])
    calls().assign(call_id=range(24)).to_csv("other.csv", index=False)
    assert "dataset.system=null" in load(["calls.csv", "other.csv"]).remarks.warnings[0]


def test_rows_swallowed_by_stray_quotation_marks_get_a_warning():
    lines = calls().drop(columns="note").to_csv(index=False).splitlines()
    lines[3], lines[8] = (
        line.replace(city, mark)
        for line, mark in [(lines[3], '"open'), (lines[8], '15"')]
        for city in [line.split(",")[5]]
    )
    Path("calls.csv").write_text("\n".join(lines))
    assert "line 4 has a cell that seems to hold whole rows" in load("calls.csv").remarks.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "mean"), [(["1", "0"], ["+1", "-1"], 0.5), (["80%", "90%"], ["80", "90"], 0.85)]
)
def test_systems_that_spell_the_outcome_differently_show_no_gap(old, new, mean):
    calls().assign(success=[old[0], new[0], old[1], new[1]] * 6).to_csv("calls.csv", index=False)
    corpus = load("calls.csv")
    assert corpus.outcomes["success"].groupby(corpus.side).mean().tolist() == pytest.approx([mean, mean])


def test_a_blank_that_means_no_can_be_a_finding():
    frame = planted()
    frame["error_type"] = np.where(frame.pop("cause") > 0.5, "timeout", None)
    assert dialexp.compare(frame, overrides=QUICK).findings["feature"].tolist() == ["error_type=(filled)"]


def test_a_join_never_matches_on_row_positions():
    frame = calls().drop(columns="call_id").assign(ticket=np.arange(24)[::-1])
    frame.drop(columns="success").to_csv("calls.csv", index=False)
    frame[["ticket", "success"]].to_csv("labels.csv", index=False)
    assert load("calls.csv", join="labels.csv", join_id="ticket").outcomes.equals(dialexp.make_corpus(frame).outcomes)
    frame.drop(columns=["success", "ticket"]).to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="Name theirs in dataset"):
        load("calls.csv", join="labels.csv", join_id="ticket")


def test_crashes_count_as_the_worse_result_when_lower_is_better():
    frame = calls().assign(crashed=np.arange(24) < 4, escalated=[None] * 4 + [0, 1] * 10)
    assert dialexp.make_corpus(frame, outcome="escalated", lower_is_better=True).outcomes["escalated"].sum() == 14


def test_an_unanswered_survey_is_no_failure_in_silence():
    calls().assign(rating=["Good", "Good", "Bad", "Offered", "Bad", "Good"] * 4).to_csv("calls.csv", index=False)
    labels = {"outcome": "rating", "success_labels": ["good"]}
    assert "failures: bad (8), offered (4)" in load("calls.csv", **labels).remarks.warnings[0]
    corpus = load("calls.csv", **labels, failure_labels=["bad"])
    assert (len(corpus), corpus.outcomes["rating"].sum()) == (20, 12)


def test_a_clock_is_a_duration_if_its_values_are():
    clocks = {"response": [f"00:0{k % 9}:30" for k in range(24)], "local": [f"{k}:15" for k in range(24)]}
    calls().assign(**clocks).to_csv("calls.csv", index=False)
    properties = load("calls.csv").properties
    assert (properties["response"].max(), "local" in properties) == (510, False)
