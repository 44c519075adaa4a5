"""mini-swe-agent's messages. A command may be a block of code in a reply, and its output a message of the user's."""

import re
from dataclasses import replace

from dialexp.io.json_records import at
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.message import Call, Message, Raw, ToolResult
from dialexp.readers.chat.parsing import read_message, read_reply, result_text, usage_in
from dialexp.readers.coding.runs import command
from dialexp.readers.failures import stated_exit_code

BLOCK = re.compile(
    r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```|<mswea_bash_command>(.*?)</mswea_bash_command>", re.DOTALL
)
OUTPUT = re.compile(r"<returncode>-?\d+</returncode>\s*<output>\n?(.*)</output>\s*", re.DOTALL)


def conversation_of(messages: list[Raw]) -> Conversation:
    """The task is the only turn, unless a person stepped in."""
    conversation = Conversation()
    for raw in messages:
        role, extra = raw.get("role"), raw.get("extra") or {}
        is_typed = role == "user" and (not conversation.turns or str(extra.get("interrupt_type")).startswith("User"))
        if role == "system" or is_typed:
            conversation.add(read_message({"role": role, "content": raw.get("content")}))
        elif role == "assistant" or raw.get("object") == "response":
            _reply(conversation, raw, extra)
        elif role != "exit" or extra.get("exit_status") == "Submitted":
            _output(conversation, raw, extra)
    return conversation


def _reply(conversation: Conversation, raw: Raw, extra: Raw) -> None:
    messages = read_reply({key: value for key, value in raw.items() if key != "extra"})
    text = "\n".join(filter(None, (message.text for message in messages)))
    calls = [call for message in messages for call in message.calls]
    blocks = ["".join(groups) for groups in BLOCK.findall(text)]
    written = at(extra, "actions.command") or blocks[: len(blocks) == 1]
    if written and not calls:
        text, calls = BLOCK.sub("", text), list(map(command, written))
    reply = Message("assistant", pieces=[text.strip(), *calls], time=extra.get("timestamp"))
    conversation.add(replace(reply, usage=usage_in(extra.get("response"), raw)))


def _output(conversation: Conversation, raw: Raw, extra: Raw) -> None:
    text = result_text(raw.get("content", raw.get("output"))) or ""
    call = conversation.waiting(raw.get("tool_call_id") or raw.get("call_id"), None)
    if call is None:  # the reply had no command or several, and the harness complains of that
        conversation.call(Call("bash", "(no single command)")).answer(ToolResult(text, failed=True))
        return
    bare = OUTPUT.fullmatch(text)
    output = extra.get("exception_info") or extra.get("raw_output", bare[1] if bare else text)
    is_cut_off = text.startswith("The last command <command>")  # it timed out
    call.answer(ToolResult(output, is_cut_off, exit_code=extra.get("returncode", stated_exit_code(text))))
