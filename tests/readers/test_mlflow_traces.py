import dialects
import pandas as pd
import pytest
from chat_logs import openai, values
from dialects import conversations
from helpers import sides, turns_of

from dialexp import DialexpError
from dialexp.readers import Chat, MlflowTraces, read


def test_mlflow_traces_beyond_one_page_with_overridden_feedback(store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    corpus = conversations(0, 30)
    for dialogue in corpus:
        dialogue["turns"] = dialogue["turns"] or corpus[0]["turns"]
    corpus[0]["turns"] = [("long " * 400 + "end", [], "fine", 300)]
    assert sum(len(dialogue["turns"]) for dialogue in corpus) > 100
    mlflow.set_tracking_uri(store.tracking_uri)
    mlflow.set_experiment("bot")
    try:
        for dialogue in corpus:
            for message, calls, reply, tokens in dialogue["turns"]:
                with mlflow.start_span("agent") as root:
                    mlflow.update_current_trace(
                        metadata={"mlflow.trace.session": dialogue["id"]}, tags={"system": dialogue["system"]}
                    )
                    root.set_inputs({"messages": [{"role": "user", "content": message}]})
                    root.set_attribute(
                        "mlflow.chat.tokenUsage", {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
                    )
                    for name, arguments, failed in calls:
                        with mlflow.start_span(name, span_type="TOOL") as tool:
                            tool.set_inputs(arguments)
                            tool.set_outputs(dialects.outcome(failed))
                    root.set_outputs({"choices": [{"message": {"role": "assistant", "content": reply}}]})
            mlflow.flush_trace_async_logging()
            wrong = mlflow.log_feedback(trace_id=root.trace_id, name="success", value=not dialogue["success"])
            mlflow.override_feedback(
                trace_id=root.trace_id, assessment_id=wrong.assessment_id, value=dialogue["success"]
            )
    finally:
        mlflow.set_tracking_uri(None)
        mlflow.tracing.reset()
    pd.testing.assert_frame_equal(values(MlflowTraces(path="mlruns")), values(Chat(path=openai(corpus))))
    with pytest.raises(DialexpError, match="Did you mean bot"):
        sides(MlflowTraces(path="mlruns", experiment="bots"))


def test_what_autologged_model_calls_tell_of_untraced_tools(store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    asked = {"role": "user", "content": "find it"}
    use = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {}}]}
    told = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "Error: no"}]}
    traced = [
        ("CHAT_MODEL", {"model": "m", "messages": [asked]}, use),
        ("CHAT_MODEL", {"model": "m", "messages": [asked, use, told]}, {"role": "assistant", "content": "sorry"}),
        (
            "AGENT",
            {"history": [asked], "query_mode": "fast", "user_message": "bye"},
            {"state": "end", "system_response": "goodbye"},
        ),
    ]
    mlflow.set_tracking_uri(store.tracking_uri)
    mlflow.set_experiment("bot")
    try:
        for kind, inputs, outputs in traced:
            with mlflow.start_span("call", span_type=kind) as root:
                mlflow.update_current_trace(metadata={"mlflow.trace.session": "s"})
                root.set_inputs(inputs)
                root.set_outputs(outputs)
        mlflow.flush_trace_async_logging()
    finally:
        mlflow.set_tracking_uri(None)
        mlflow.tracing.reset()
    turns = turns_of(read(MlflowTraces(path="mlruns")))[["text", "system_text", "tools", "tool_errors"]]
    assert turns.to_numpy().tolist() == [["find it", "sorry", "f", 1], ["bye", "goodbye", "", 0]]


def test_gemini_and_bedrock_give_what_their_chats_give(store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    said = {"role": "model", "parts": [{"text": "Looking."}, {"function_call": {"name": "find", "args": {}}}]}
    gemini = {"sdk_http_response": {"headers": {"content-type": "json"}}, "candidates": [{"content": said}]}
    gemini["usage_metadata"] = {"prompt_token_count": 110}
    used = {"role": "assistant", "content": [{"text": "Looking."}, {"toolUse": {"name": "find", "input": {}}}]}
    bedrock = {"output": {"message": used}, "usage": {"inputTokens": 10, "cacheReadInputTokens": 100}}
    asked = {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
    mlflow.set_tracking_uri(store.tracking_uri)
    mlflow.set_experiment("bot")
    try:
        for version, inputs, outputs in [("a", {"contents": "Hi"}, gemini), ("b", asked, bedrock)]:
            with mlflow.start_span("call", span_type="LLM") as root:
                mlflow.update_current_trace(metadata={"mlflow.trace.session": "s"}, tags={"system": version})
                root.set_inputs(inputs)
                root.set_outputs(outputs)
        mlflow.flush_trace_async_logging()
    finally:
        mlflow.set_tracking_uri(None)
        mlflow.tracing.reset()
    logs = read(MlflowTraces(path="mlruns"))
    assert logs.turns[["text", "system_text", "input_tokens"]].to_numpy().tolist() == [["Hi", "Looking.", 110]] * 2
    assert logs.calls[["dialogue", "tool"]].to_numpy().tolist() == [[0, "find"], [1, "find"]]
