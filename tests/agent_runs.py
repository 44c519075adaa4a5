"""Simulated runs of a shop's agent, to be changed by the tests."""

import json

import numpy as np
from dialects import write_lines
from helpers import quick


def user(text):
    return [{"role": "user", "content": text}]


def reply(text):
    return [{"role": "assistant", "content": text}]


def call(tool, result="{}", **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [{"role": "assistant", "tool_calls": [{"function": function}]}, {"role": "tool", "content": result}]


def steps(task):
    """A run that goes well, by the names of its steps."""
    order = f"W{1000 + task}"
    return {
        "request": user(f"Please cancel order {order}."),
        "look_up": call("get_order", json.dumps({"order": order, "other": "W9999", "state": "open"}), order=order),
        "question": reply(f"Shall I cancel {order}?"),
        "assent": user("Yes, please."),
        "write": call("cancel_order", '{"state": "cancelled"}', order=order, day="2026-05-01"),
        "answer": reply("It has been cancelled."),
    }


def record(version, task, success, parts):
    messages = [message for part in parts.values() for message in part]
    return {"id": f"{version}-{task}", "system": version, "task_id": task, "success": success, "messages": messages}


def records(change, tasks=90, hits=lambda task: task % 3 == 0):
    """`change` gives the steps that differ in the new version's runs that are hit. Those fail; others seldom do."""
    luck = np.random.default_rng(0).random((2, tasks)) < 0.9
    old = [record("old", task, bool(luck[0, task]), steps(task)) for task in range(tasks)]
    return old + [
        record("new", task, bool(luck[1, task]) and not hits(task), steps(task) | (change(task) if hits(task) else {}))
        for task in range(tasks)
    ]


def compared(runs, *settings):
    return quick(
        "dataset=chat", f"dataset.path={write_lines('runs.jsonl', runs)}", "cv.folds=2", "lambdas.steps=10", *settings
    )
