"""Credentials that are known by their name: that of their field, or the one before them in a text."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from dialexp.masking.forms import Span, has_a_random_part, is_cryptic

PLACEHOLDER = "REDACTED_"

# What a value must look like after each kind of name: for a password, anything; for a code, a few digits; for a token,
# no word and no number. A loose name, such as `openai_key` or `token_used`, also names harmless things, and needs more.
Kind = Literal["password", "code", "token", "loose"]
NAMES: dict[Kind, str] = {
    "password": "pass(?:word|wd|phrase|code|wort)|kennwort|mot de passe|contrase[nñ]a|senha"
    "|пароль|密码|パスワード|비밀번호",
    "code": r"(?:\b|_)(?:pin|cvv2?|cvc2?|otp)(?:[_ ]?code)?|(?:security|verification)[_ ]?code",
    "token": r"token|secret|credentials?|authorization|cookie|pwd|(?:\b|_)(?:pw|pass)|[?&](?:key|sig)\b|signature="
    "|(?:api|access|secret|private|auth|account|session|signing|encryption|subscription"
    "|licen[sc]e|master|app)[_ -]?keys?",
    "loose": r"tokens|[a-z][_-]?key",
}
IN_PROSE = ("authorization", "secret", "pass", "cookie")  # without a colon, these are mostly ordinary words
LONG = 20  # characters of a random value, from which a loose name or a few words in between are enough
# In RE2's syntax, for Arrow. Every text in which `by_name` finds anything matches it.
HINT = rf"(?i:(?:{'|'.join(NAMES.values())})(?:[^a-z]|$|confirm))"
# For text in lower case: ignoring the case would make it several times as slow.
NAME = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{names.replace('=', '(?==)')})" for kind, names in NAMES.items()) + ")"
    r"(?:[_-]?(?:\d|confirm(?:ation)?|value|hash))?(?P<more>(?:[_-][a-z0-9]+){1,2})?(?![a-z0-9_])"
)
# The words before and after such a name that make it that of an id, or of something that is said about a secret.
NOT_BEFORE = re.compile(
    r"(?:page|next|continuation|idempotency|cache|partition|sort|primary|foreign|object|task|row|boarding|public)[_-]?$"
)
NOT_AFTER = re.compile(r"[_-](?:ids?|name|type|count|url|path|file|reset|policy)$")
ABOUT_A_PASSWORD = re.compile(r"(?:reset|forgot|change|update|has|needs?|ask|asked|for|wrong|invalid)\w{0,3}[_-]?$")

QUOTE = r"""\\*["'`“”‘’]"""
ASSIGNED = re.compile(rf"=>?|%3[Dd]|>(?=[^<]*</)|(?:{QUOTE},\s*{QUOTE}value)?{QUOTE}\]?\s*[:=]\s*\[?\s*")
LINKING = "is|was|now|has|been|will|be|set|changed|to|provided|ist|est|es|for [\\w@.-]+ (?:is|was)"
IN_A_SENTENCE = re.compile(rf"(?:[ *]+(?:{LINKING})\b)*(?:[ *]*[:=：是为は–-][\s*]*| +)")
WORDS_BETWEEN = re.compile(rf"(?:{QUOTE},)?(?:[\s:=]+(?!(?:for|in|of|at|id)\b)[A-Za-z]{{1,12}}\b){{0,3}}[\s:=(]+b?")
VALUE = re.compile(
    r"""(?:\w+\((?=["']))?(?:(?P<quote>\\*["'`])(?P<quoted>[^\n]{1,4096}?)(?<!\\)(?P=quote)"""
    rf"""|(?:{QUOTE}|[(\[])?(?P<bare>(?:(?![&;,]\w+=|</)[!#-&(-\[\]-_a-~À-ÿ])+))"""
)
BEFORE_ITS_NAME = re.compile(r"(\S+) is (?:my|the) (?:new )?$")
COOKIE = re.compile(r"[:;] ?[\w.-]+=([^\s;\"']+)")
# A variable that stands for the secret, one that is masked already, or a statement about it.
NO_SECRET = re.compile(
    rf"\$\{{.*|\$[A-Z_]+|\{{.*|<.*>|%\(?\w+\)?s?|[\w.]+[(\[].*[\])(\[]|[*•x.…]+|.*{PLACEHOLDER}.*|-?\d{{1,3}}|-?\d+\.\d+"
    r"|(?i:true|false|yes|no|y|n|t|f|none|null|nil|nan|n/a|ok|pass(?:ed)?|fail(?:ed|ure)?|success|required|missing"
    r"|(?:in)?valid|(?:in)?correct|expired|str(?:ing)?|hidden|\[?redacted\]?"
    r"|(?:.* )?(?:too|must|should|not|cannot|is) .*)"
)


class Name(NamedTuple):
    """A credential's name, and where it stands in a text."""

    kind: Kind
    start: int
    end: int


def by_name(text: str, is_known: Callable[[str], bool]) -> Iterator[Span]:
    """Where the text holds such credentials. `is_known` says whether a plain word was a password elsewhere."""
    for name in names_in(text):
        for separator in (ASSIGNED, IN_A_SENTENCE, WORDS_BETWEEN):
            between = separator.match(text, name.end)
            if not (found := between and VALUE.match(text, between.end())):
                continue
            part = "quoted" if found["quoted"] else "bare"
            value = found["quoted"] or found["bare"].rstrip(".,;:?)]}>*")
            is_code = part == "bare" and re.match(r"[\w.]+[(\[](?:$|[\w.]*[)\]])", found["bare"])
            is_introduced = bool(re.search("[:=]| is ", text[name.end : found.start()]))
            assigned = separator is ASSIGNED or (part == "quoted" and is_introduced)
            is_far = separator is WORDS_BETWEEN or (
                text[name.start : name.end].lower() in IN_PROSE and not is_introduced
            )
            if not is_code and (
                is_secret("loose" if is_far else name.kind, value, assigned=assigned) or is_known(value)
            ):
                yield found.start(part), found.start(part) + len(value)
                break
        if before := name.kind == "password" and BEFORE_ITS_NAME.search(text, max(name.start - 80, 0), name.start):
            yield from [before.span(1)] * is_secret("password", before[1], assigned=False)
        if text[name.start : name.end].lower() == "cookie":
            cookies = COOKIE.finditer(
                text, name.end, name.end + len(text[name.end : name.end + 4096].partition("\n")[0])
            )
            yield from (found.span(1) for found in cookies if is_secret("loose", found[1]))


def names_in(text: str) -> Iterator[Name]:
    """The names of credentials that the text holds."""
    lower = text.replace("İ", "I").lower()  # the only letter whose lower case is longer
    for found in NAME.finditer(lower):
        kind = next(kind for kind in NAMES if found[kind])
        before = lower[max(found.start() - 16, 0) : found.start() + (kind == "loose")]
        if NOT_BEFORE.search(before) or NOT_AFTER.search(found["more"] or ""):
            continue
        if kind == "password" and (found["more"] or ABOUT_A_PASSWORD.search(before)):
            kind = "token"
        elif kind == "loose" and text[found.start() : found.end()].isupper():
            kind = "token"  # as in OPENAI_KEY
        elif kind == "token" and found["more"] and not text[found.start() : found.end()].isupper():
            kind = "loose"
        yield Name(kind, found.start(), found.end())


@lru_cache(maxsize=1024)
def kind_of_field(field: str) -> Kind | None:
    """For a field such as `password` or `headers.x-api-key`, the kind of its name; None if it names no credential."""
    return next((name.kind for name in names_in(field) if not re.search(r"\w", field[name.end :])), None)


def is_secret(kind: Kind | None, value: str, *, assigned: bool = True) -> bool:
    """Whether a value with such a name is a credential. It is `assigned` unless it stands in a sentence."""
    if kind == "code":
        return bool(re.fullmatch(r"\d{3,8}(?:\.0)?", value))
    if kind is None or not value or NO_SECRET.fullmatch(value):
        return False
    if kind == "password":
        is_id = re.fullmatch(r"[a-z]+(?:_[a-z]+)*_\d+", value)  # "send the password to amy_li_12"
        return assigned or value.isdigit() or (is_cryptic(value, 5) and not is_id)
    if kind == "token" and assigned:
        return is_cryptic(value)
    return len(value) >= (LONG if kind == "loose" else 12) and has_a_random_part(value)
