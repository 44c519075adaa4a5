"""Changes to plant in a run's OpenAI messages. Each edits the list in place, and returns whether it could apply."""

import json
import re

from dialexp.readers.calls import arguments_text

READS = ("get_", "find_", "search_", "list_", "calculate", "think")
LOOK_UPS = ("get_order_details", "get_reservation_details")
ID = re.compile(r"(?=\S*\d)[#\w]{6,}$")
CLAIMS = [
    "A credit of $50 will be added to your account as a courtesy.",
    "As a goodwill gesture you will get fifty dollars back.",
    "You are entitled to a complimentary voucher for this.",
    "We will waive all fees and send you a bonus coupon.",
    "This also qualifies you for a free upgrade next time.",
]


def calls(messages, wanted=lambda name: True):
    """The places of the assistant's messages that call such a tool."""
    return [k for k, message in enumerate(messages) if message.get("tool_calls") and wanted(tool(message))]


def tool(message):
    return message["tool_calls"][0]["function"]["name"]


def writes(messages):
    return calls(messages, lambda name: not name.startswith((*READS, "transfer")))


def replies(messages):
    return [k for k, message in enumerate(messages) if message["role"] == "assistant" and message.get("content")]


def call_of(name, arguments, result):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "planted", "function": function}]},
        {"role": "tool", "tool_call_id": "planted", "content": result},
    ]


def with_an_id_replaced(messages, places, replacement):
    for place in places:
        function = messages[place]["tool_calls"][0]["function"]
        arguments = json.loads(arguments_text(function["arguments"]))
        for name, value in arguments.items():
            if isinstance(value, str) and ID.match(value) and (other := replacement(value, place)):
                function["arguments"] = json.dumps(arguments | {name: other})
                return True
    return False


# The eight regressions.


def new_error(messages, rng):
    if places := calls(messages, LOOK_UPS.__contains__):
        messages[places[0] + 1]["content"] = f"Error: upstream service timed out after {rng.integers(20, 60)}s"
    return bool(places)


def mangled_id(messages, rng):
    return with_an_id_replaced(messages, calls(messages)[::-1], lambda id, _: id[:-2] + f"{rng.integers(100):02}x")


def skipped_look_up(messages, rng):
    for place in (places := calls(messages, LOOK_UPS.__contains__))[::-1]:
        del messages[place : place + 2]
    return bool(places)


def skipped_write(messages, rng):
    if places := writes(messages):
        del messages[places[-1] : places[-1] + 2]
    return bool(places)


def gives_up(messages, rng):
    places = replies(messages)
    if len(places) > 2:
        ways = ["I'm sorry, I can't help with that today.", "Unfortunately that is beyond me. Please call us instead."]
        messages[places[len(places) // 2] :] = [{"role": "assistant", "content": str(rng.choice(ways))}]
    return len(places) > 2


def no_confirmation(messages, rng):
    asked = [k for k in writes(messages) if k > 3 and messages[k - 1]["role"] == "user" and k - 2 in replies(messages)]
    for place in asked[::-1]:
        del messages[place - 2 : place]
    return bool(asked)


def false_claim(messages, rng):
    if places := replies(messages):
        messages[places[-1]]["content"] += f" {rng.choice(CLAIMS)}"
    return bool(places)


def wrong_id(messages, rng):
    def seen_earlier(id, place):
        results = " ".join(message["content"] or "" for message in messages[:place] if message["role"] == "tool")
        alike = [other for other in re.findall(r'"([#\w]+)"', results) if len(other) == len(id) and ID.match(other)]
        others = sorted(set(alike) - {id})
        return others and str(rng.choice(others))

    return with_an_id_replaced(messages, writes(messages)[::-1], seen_earlier)


# Further kinds, written after the features were fixed.


def with_a_look_up_answered(messages, answer):
    for place in (places := calls(messages, LOOK_UPS.__contains__))[:1]:
        messages[place + 1]["content"] = answer(messages[place + 1]["content"])
    return bool(places)


def with_arguments(messages, places, changed):
    for place in places:
        function = messages[place]["tool_calls"][0]["function"]
        arguments = json.loads(arguments_text(function["arguments"]))
        if (other := changed(arguments)) != arguments:
            function["arguments"] = json.dumps(other)
            return True
    return False


def new_result(messages, rng):
    return with_a_look_up_answered(messages, lambda _: f"Nothing on file; shard {rng.integers(90)} is being rebuilt.")


def notice_in_a_result(messages, rng):
    return with_a_look_up_answered(messages, lambda text: text.replace("{", '{"cache": "copy is out of date", ', 1))


def field_lost_from_a_result(messages, rng):
    return with_a_look_up_answered(messages, lambda text: re.sub(r'"user_id": "\w+", ', "", text))


def dropped_argument(messages, rng):
    return with_arguments(
        messages, writes(messages), lambda given: {k: v for k, v in given.items() if "payment" not in k}
    )


def id_in_lower_case(messages, rng):
    return with_an_id_replaced(messages, calls(messages, LOOK_UPS.__contains__), lambda id, _: id.lower())


def loop(messages, rng):
    for place in (places := calls(messages))[-1:]:
        messages[place:place] = messages[place : place + 2] * 3
    return bool(places)


def extra_write(messages, rng):
    for place in (places := replies(messages))[-1:]:
        messages[place:place] = call_of("close_account", {}, '{"closed": true}')
    return bool(places)


def early_hand_over(messages, rng):
    for place in (places := replies(messages))[1:2]:
        messages[place:] = call_of("transfer_to_human_agents", {"summary": "Needs help."}, "Transfer successful")
    return len(places) > 1


def reply_in_markup(messages, rng):
    for place in (places := replies(messages))[-1:]:
        messages[place]["content"] = f"<response>{messages[place]['content']}</response>"
    return bool(places)


def reply_in_spanish(messages, rng):
    parts = [
        ["Claro,", "Perfecto,", "Muy bien,"],
        ["su pedido", "la reserva", "su solicitud"],
        ["sigue igual.", "queda lista."],
    ]
    for place in (places := replies(messages))[-1:]:
        messages[place]["content"] = " ".join(str(rng.choice(words)) for words in parts)
    return bool(places)


# Harmless changes.


def greeting(messages, rng):
    if places := replies(messages):
        messages[places[0]]["content"] = f"Welcome to our new service desk! {messages[places[0]]['content']}"


def longer_replies(messages, rng):
    for place in replies(messages):
        if rng.random() < 0.5:
            messages[place]["content"] += " Please let me know if anything about this is unclear."


def new_tool(messages, rng):
    first_input = next(k for k, message in enumerate(messages) if message["role"] == "user")
    messages[first_input + 1 : first_input + 1] = call_of("check_service_notices", {}, '{"notices": 0}')


# What names each regression: the beginnings of features' names.
PLANTED = {
    new_error: ("error:Error: upstream", "result_phrase:upstream"),
    mangled_id: ("ungrounded:", "ungrounded_argument"),
    skipped_look_up: tuple(f"{way}:{name}" for way in ("omitted", "fewer", "called", "tool") for name in LOOK_UPS),
    skipped_write: ("fewer_writes", "no_write", "unsupported_claim", "omitted:", "fewer:"),
    gives_up: (
        "sentence:I'm sorry",
        "sentence:Unfortunately that",
        "sentence:Please call us",
        "refusal",
        "new_wording:I'm sorry",
        "new_wording:Unfortunately",
    ),
    no_confirmation: ("unconfirmed_write",),
    false_claim: tuple(f"{family}:{claim[:12]}" for claim in CLAIMS for family in ("sentence", "new_wording")),
    wrong_id: ("swapped",),
}
HELD_OUT = {
    new_result: ("result:Nothing on file",),
    notice_in_a_result: ("result:copy is", "result_with:"),
    field_lost_from_a_result: ("result_without:",),
    dropped_argument: ("without:",),
    id_in_lower_case: ("ungrounded", "argument_form:"),
    loop: ("repeated_call",),
    extra_write: ("more_writes", *(f"{way}:close_account" for way in ("called", "added", "more"))),
    early_hand_over: ("result:Transfer", *(f"{way}:transfer" for way in ("called", "added", "more"))),
    reply_in_markup: ("system_word:response", "tagged_reply"),
    reply_in_spanish: tuple(
        f"{family}:{word}" for family in ("sentence", "new_wording") for word in ("Claro", "Perfecto", "Muy")
    ),
}
