"""Whether a tool's result tells of a failure. Most formats have no flag for it."""

import re
from typing import Any

from dialexp.io.names import squeezed

SHOWS_WITHIN = 200  # characters
# Signs and tags before a message. Some loggers print a result as an assignment: x = "Error: ...".
LEAD_IN = r"""[\s#*"'<\[(❌⚠️]*(?:[\w.]+ ?= ?["'])?"""
ERROR_ELSEWHERE = "fehler|erreur|errore|erro|fout|błąd|chyba|hata|ошибка|помилка|错误|錯誤|エラー|오류|خطأ|त्रुटि|lỗi"
ERROR_TEXT = re.compile(
    LEAD_IN + r"""(?:(?:\w+[ _]){0,2}(?i:error|exception)[*\])>"']*(?:[ \t]*[:!(\[]|[ \t]+[-–\d]|\.?[ \t]*$|>)"""
    r"""|(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?:[:(]|\s*$)|(?i:error)[*\])>"',.\n]"""
    r"""|(?i:(?:error|exception) (?:in|on|at|from|while|when|during|occurred|code:? ?\d))\b"""
    r"""|(?i:error (?!handling|reporting|logging|tracking|monitoring|checking|messaging)\w+ing)\b"""
    r"""|(?i:error [^\n.]{0,60}\b(?:not|no|invalid|failed|unable|cannot|missing|denied|timed out|unknown))\b"""
    r"""|Traceback \(|Traceback\s*$|An (?:\w+ )?error (?:has )?occurred\b|Failed(?: to |:)|fatal: """
    r"""|Exit code:? [1-9]|No result returned\b|(?i:""" + ERROR_ELSEWHERE + r""") ?[:：!！])"""
)
# "No error: all is well" and "Standard error: 0.2" have the form of "SQL error: no such table".
NO_ERROR = re.compile(
    LEAD_IN + r"(?i:(?:no|without|standard|mean|margin of|\w*squared?|absolute|relative)[ _](?:\w+ )?e)"
)
EXIT_CODE = re.compile(
    r"(?m)^\W?(?:returncode>|[Ee]xit code:? "
    r"|(?:Process exited|(?:The c|C)ommand (?:finished|completed)) with (?:exit )?code )"
    r"(-?\d+)(?:\W{0,2}|</returncode>)$"
)
EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode", "return_code")
HAS_FLAG = re.compile(
    r"""(?i)["'](?:is_?error|errors?|error_?m|status|success|ok|exit_?code|return_?code|outcome|content)"""
)
IN_A_FLAG = ("error", "status", "success", '"ok', "'ok", "code", "timeout", '"text"')  # far quicker to look for
CUT_SHORT = re.compile(r"""\s*\{\s*["']error["']\s*:\s*(?!null|None|false|False|0|""|''|\[\]|\{\})\S""")
# Beside other fields, a status of "failed" is that of a payment or a job, which the tool reported well.
ENVELOPE = {"status", "message", "reason", "error", "code", "detail", "details", "result"}


def stated_exit_code(result: str) -> int | None:
    """The exit code that a harness wrote on a line of its own, above or below a command's output."""
    ends = f"{result[:SHOWS_WITHIN]}\n{result[-SHOWS_WITHIN:]}"
    found = EXIT_CODE.search(ends) if "code" in ends else None
    return int(found[1]) if found else None


def text_tells_of_failure(result: str) -> bool:
    """Whether a result begins like an error message."""
    start = result[:SHOWS_WITHIN]
    return bool(ERROR_TEXT.match(start) and not NO_ERROR.match(start))


def may_hold_a_flag(result: str) -> bool:
    """Cheaper than parsing it."""
    if result.lstrip()[:1] not in ("{", "["):
        return False
    lower = result.lower()
    return any(map(lower.__contains__, IN_A_FLAG)) and bool(HAS_FLAG.search(result))


def data_tells_of_failure(result: Any) -> bool:
    """By its own fields, and not by those of the things that it lists."""
    if isinstance(result, list):  # the output of each command of a shell
        return any(isinstance(item, dict) and "stdout" in item and data_tells_of_failure(item) for item in result)
    if not isinstance(result, dict):
        return False
    fields = {squeezed(name): value for name, value in result.items()}
    status, code = str(fields.get("status")).lower(), fields.get("statuscode")
    return (
        any(is_set(fields.get(name)) for name in ("iserror", "error", "errors", "errormessage"))
        or any(fields.get(name) is False for name in ("success", "ok"))
        or status == "error"
        or result.get("outcome") == {"type": "timeout"}
        or (status in ("failed", "failure", "fail") and fields.keys() <= ENVELOPE)
        or (isinstance(code, int) and code >= 400)
        or bool(exit_code_in(result))
    )


def exit_code_in(result: dict[str, Any]) -> int | None:
    """The exit code among a result's fields, if it has one."""
    holders = [result, *(inner for key in ("metadata", "outcome") if isinstance(inner := result.get(key), dict))]
    codes = (holder.get(key) for holder in holders for key in EXIT_CODE_KEYS)
    return next((code for code in codes if isinstance(code, int)), None)


def is_set(flag: Any) -> bool:
    """An error's flag or message. A number there is a measure or a count."""
    if isinstance(flag, str):
        return flag.strip().lower() not in ("", "0", "false", "none", "null", "ok")
    return flag is True or (isinstance(flag, dict | list) and bool(flag))
