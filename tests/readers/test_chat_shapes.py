"""Nothing that a chat record holds is lost in silence, however it is wrapped."""

import pandas as pd
import pytest
from dialects import write_json, write_lines
from helpers import corpus_of, turns_of, warnings_of

from dialexp import DialexpError
from dialexp.readers import Chat, read

USER, REPLY = {"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}


def read_one(record):
    return read(Chat(path=write_lines("one.jsonl", [record])))


def assistant(*parts):
    return {"role": "assistant", "content": list(parts)}


@pytest.mark.parametrize(
    "record",
    [
        {"messages": None, "traj": [USER, REPLY]},
        {"input": "hi", "output": "hello"},
        {"input": [USER], "output": REPLY},
        {"input": "hi", "response": {"output": [REPLY]}},
        {"input": [USER], "messages": [USER, REPLY]},
        {"messages": [USER], "choices": [{"message": REPLY}]},
        {"messages": [USER], "response": {"choices": [{"message": REPLY}]}},
        {"messages": [USER], "response": REPLY},
        {"messages": [USER, REPLY], "response": REPLY},
        {"messages": [{"role": "user", "text": "hi"}, {"role": "assistant", "message": "hello"}]},
        {"messages": [{"type": "user", "message": USER}, {"type": "assistant", "message": REPLY}]},
        {"messages": [USER, {"role": "assistant", "content": None, "audio": {"transcript": "hello"}}]},
        {"items": [USER, assistant({"type": "output_audio", "transcript": "hello"})]},
    ],
)
def test_every_wrapping_gives_the_plain_conversation(record):
    logs = read_one(record)
    pd.testing.assert_frame_equal(logs.turns, read_one({"messages": [USER, REPLY]}).turns)
    assert (logs.index["crashed"][0], warnings_of(logs)) == (False, [])


def test_a_verdict_beside_a_transcript_is_no_reply():
    assert "system_text" not in read_one({"messages": [USER], "output": "passed"}).turns


def test_a_responses_tokens_count_once():
    logs = read_one({"messages": [USER], "response": REPLY | {"usage": {"input_tokens": 5}}})
    assert (logs.fields["input_tokens"][0], "input_tokens" in logs.turns) == (5, False)


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "assistant", "tool_calls": [{"id": id, "name": "web_search", "arguments": {}} for id in "12"]},
            {"role": "tool", "tool_messages": [{"id": "1", "error": False}, {"id": "2", "error": True}]},
        ],
        [{"type": "web_search_call", "action": {"query": "q"}, "status": status} for status in ("completed", "failed")],
        [{"type": "mcp_call", "name": "web_search", "arguments": "{}", "error": error} for error in (None, "down")],
        [
            assistant(
                {"type": "server_tool_use", "id": "1", "name": "web_search", "input": {}},
                {"type": "web_search_tool_result", "tool_use_id": "1", "content": []},
                {"type": "mcp_tool_use", "id": "2", "name": "web_search", "input": {}},
                {"type": "mcp_tool_result", "tool_use_id": "2", "is_error": True},
            )
        ],
        [
            assistant(
                *({"type": "server_tool_use", "id": id, "name": "web_search", "input": {}} for id in "12"),
                {"type": "web_search_tool_result", "tool_use_id": "2", "content": {"type": "search_result_error"}},
            )
        ],
        [
            {"role": "assistant", "tool_calls": [{"type": "custom", "custom": {"name": "web_search", "input": "q"}}]},
            {"type": "custom_tool_call", "call_id": "2", "name": "web_search", "input": "q"},
            {"type": "custom_tool_call_output", "call_id": "2", "output": "Error: down"},
        ],
    ],
)
def test_a_search_that_is_repeated_and_fails(messages):
    logs = read_one({"messages": [USER, *messages]})
    counts = turns_of(logs).loc[0, ["tools", "tool_errors", "repeated_calls", "malformed_arguments"]]
    assert (counts.tolist(), warnings_of(logs)) == (["web_search\nweb_search", 1, 1, 0], [])


@pytest.mark.parametrize(
    ("record", "named"),
    [
        ({"input": "hi", "history": [USER, REPLY]}, "the field history"),
        ({"messages": [USER, REPLY | {"toolCalls": [{"name": "f"}]}]}, "toolCalls"),
        ({"messages": [{"role": "user", "utterance": "hi"}]}, "messages without content"),
    ],
)
def test_what_stands_under_an_unknown_name_is_said_aloud(record, named):
    assert named in warnings_of(corpus_of(Chat(path=write_lines("one.jsonl", [record]), outcome=None)))[0]


def test_messages_that_stand_elsewhere_are_no_crash():
    with pytest.raises(DialexpError, match="line 1: its messages are in 'ticks'"):
        read_one({"messages": None, "ticks": [{"agent_chunk": REPLY}]})
    assert read_one({"messages": [], "prompt": [USER], "error": "timeout"}).index["crashed"][0]


def test_an_index_points_to_its_simulations():
    with pytest.raises(DialexpError, match="Give the folder 'simulations'"):
        read(Chat(path=write_json("results.json", {"tasks": [], "simulation_index": [{"id": "a"}]})))
