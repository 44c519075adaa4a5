"""Where a text holds credentials: known by their own form, or by the name that stands before them."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

Span = tuple[int, int]

PLACEHOLDER = "REDACTED_"

# What follows these names is a secret, whatever it looks like.
PASSWORD = "pass(?:word|wd|phrase|code|wort)|kennwort|mot de passe|contrase[nñ]a|senha|пароль|密码|パスワード|비밀번호"
# These also name harmless things, such as a model's tokens, so what follows must look like a secret.
TOKEN = (
    "token|secret|credentials?|authorization|cookie|pwd|[_-]pass|session[_ -]?key"
    "|(?:api|access|secret|private|auth|account|signing|encryption|subscription|licen[sc]e|master|app)[_ -]?keys?"
)
DIGITS = "(?:\\b|_)(?:pin|cvv2?|cvc2?|otp)"
NAME_ENDING = r"(?:[_-]?(?:\d|confirm(?:ation)?|value|hash))?"
KEY_PREFIX = "sk-|[sr]k_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|ya29\\."

RANDOM_RUN = re.compile(r"[A-Za-z0-9]{20,}|[A-Za-z0-9]{5}(?:\d|[a-z][A-Z])[A-Za-z0-9]{6,}")

# In RE2's syntax, for Arrow. Every text in which `spans` finds anything matches it; few others do.
HINT = (
    rf"(?i:(?:{PASSWORD}|{TOKEN}|{DIGITS}){NAME_ENDING}(?:[^A-Za-z0-9_]|$)|bearer |basic \S{{12}}|[?&](?:key|sig)=)"
    rf"|_KEY\b|PRIVATE KEY|://[^/\s]*:\S*@|\s(?:-u|--user) |(?:{KEY_PREFIX})[\w-]{{12}}"
    r"|\d(?:[ -]?\d){12}|" + RANDOM_RUN.pattern
)

# For text in lower case: ignoring the case would make it several times as slow.
NAME = re.compile(
    rf"(?:(?P<password>{PASSWORD})|(?P<token>{TOKEN}|(?<=[?&])(?:key|sig)(?==)|_key)|(?P<digits>{DIGITS}))"
    rf"{NAME_ENDING}(?![a-z0-9_])"
)
VALUE_AFTER_NAME = re.compile(
    r"""(?:(?P<assigned>=>?|>|(?:\\*["'],\s*\\*["']value)?\\*["']\]?\s*[:=]\s*\[?\s*)"""
    r"""|[ *]*(?:[:=：]|是|为|は)[ *]*"""
    r"""|(?:(?:\ [\w@.-]+){0,3}?\ (?:is|was|provided|ist|est|es)|\ to)?:?\ +)"""
    r"""(?:(?P<quote>\\*["'`])(?P<quoted>[^\n]{1,4096}?)(?<!\\)(?P=quote)"""
    r"""|(?:\\*["'`]|[(\[])?(?P<bare>(?:(?![&;,]\w+=|</)[!#-&(-\[\]-_a-~])+))"""
)
PRIVATE_KEY_EDGE = r"-----{} [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
BY_FORM = [
    re.compile(pattern)
    for pattern in (
        # A private key, also one whose end or start was cut off.
        rf"(?P<secret>{PRIVATE_KEY_EDGE.format('BEGIN')}(?:(?!-----)[\w\s+/=\\:,-])*(?:{PRIVATE_KEY_EDGE.format('END')})?)",
        r"""://[^/\s:@"']*:(?!\d+[/?]|\$\{|<)(?P<secret>[^\s"'<>]{1,200})@(?=[\w\[])""",
        r"""curl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:"']*:(?!\$)(?P<secret>[^\s"'\\]+)""",
        r"(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
        r"(?P<secret>A[KS]IA[A-Z0-9]{16})\b",
    )
]
END_OF_PRIVATE_KEY = re.compile(
    rf"(?<![A-Za-z0-9+/=\s\\])(?P<secret>[A-Za-z0-9+/=\s\\]{{20,}}+{PRIVATE_KEY_EDGE.format('END')})"
)
# Wider than the makers' own formats, so that a key which was cut short, or has a new length, is found too.
PREFIXED_KEY = re.compile(rf"(?:{KEY_PREFIX})(?P<body>[A-Za-z0-9_-]{{12,}})")
AUTHORIZATION = re.compile(r"(?:[Bb]earer|BEARER|Basic|Token) (?P<secret>[A-Za-z0-9+/=~_.-]{12,})(?<!\.)")
LONG_WORD = re.compile(r"(?<![\w.+/=:~%@-])[\w.+/=:~%@-]{20,}", re.ASCII)
IS_RANDOM = re.compile(r"\d[A-Za-z]|(?:[a-z][A-Z].{0,2}){4}")
CARD = re.compile(
    r"[2-6](?:\d{12,18}|\d{3}(?P<gap>[ -])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))"
    r"(?![A-Za-z0-9_]|[.-]\d)"
)
# Visa, Mastercard, American Express, Discover, UnionPay, JCB and Diners Club, by their first digits and lengths.
ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|(?:6[0245]|35)\d{14,17}|3[068]\d{12}", re.ASCII
)
NAMES_AN_ID = re.compile(
    r"(?:(?<![A-Za-z])(?i:order|invoice|tracking|ticket|booking|ref|reference|serial|imei|id)|[a-z]I[dD]|#)"
    r"""(?i:s?[ _-]?(?:number|num|no\.?|is))*[\s"':=#\[\\]*$"""
)
NAMES_A_CARD = re.compile(r"(?i)card|\bpan\b|\bcc|visa|amex")

WORD = r"(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15})*|[A-Z]{1,15})"
ORDINARY = re.compile(
    rf"[_/-]*{WORD}(?:[_./'-]+{WORD})*[_/!?]*"  # words
    r"|[\d.,:TZ+-]+[a-z%]{0,2}"  # a number or a time
    r"|\w+://.*|[/~].*/.*|[\w.+-]+@[\w-]+(?:\.[a-z]+)+"  # an address or a path
)
# A variable that stands for the secret, one that is masked already, or a statement about it.
NO_SECRET = re.compile(
    rf"\$\{{.*|\$[A-Z_]+|\{{.*|<.*>|%\(?\w+\)?s?|[\w.]+[(\[].*[\])(\[]|[*•x.…]+|.*{PLACEHOLDER}.*|-?\d{{1,3}}|-?\d+\.\d+|"
    r"(?i:true|false|yes|no|y|n|t|f|none|null|nil|nan|n/a|ok|pass(?:ed)?|fail(?:ed|ure)?|success|required|missing"
    r"|(?:in)?valid|(?:in)?correct|expired|str(?:ing)?|hidden|\[?redacted\]?)"
)


def spans(text: str, is_known: Callable[[str], bool]) -> list[Span]:
    """Where the credentials are, in order and without overlap. `is_known` says if a plain word is a password."""
    merged: list[Span] = []
    for start, end in sorted([*_by_form(text), *_by_name(text, is_known), *_by_maker(text), *_cards(text)]):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif not text.startswith(PLACEHOLDER, start):
            merged.append((start, end))
    return merged


def is_secret_field(name: str, value: str) -> bool:
    """Whether the whole value of a field, such as `password` or `headers.x-api-key`, is a credential."""
    named = secret_name(name)
    return named is not None and _is_secret(named, value.strip(), assigned=True)


@lru_cache(maxsize=1024)
def secret_name(field: str) -> re.Match[str] | None:
    """The end of a field's name, if it is that of a credential."""
    return next((name for name in _names_in(field) if not re.search(r"\w", field[name.end() :])), None)


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """`OPENAI_KEY` is one, but `cache_key` is not."""
    names = NAME.finditer(text.replace("İ", "I").lower())  # the only letter whose lower case is longer
    return (name for name in names if name["token"] != "_key" or text[slice(*name.span())].isupper())


def is_cryptic(value: str, shortest: int = 8) -> bool:
    """Whether it is one piece of ASCII that is no word, number, time or address."""
    return len(value) >= shortest and value.isascii() and len(value.split()) == 1 and not ORDINARY.fullmatch(value)


def is_card(number: str) -> bool:
    """Whether a card could have this number: by its issuer, its length and Luhn's check digit."""
    digits = re.sub("[ -]", "", number)
    if not ISSUED.fullmatch(digits):
        return False
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


def _is_secret(name: re.Match[str], value: str, *, assigned: bool) -> bool:
    """A value is `assigned` if it stands in a field or in quotes, and not in a sentence."""
    if name["digits"]:
        return bool(re.fullmatch(r"\d{3,8}", value))
    if not value or NO_SECRET.fullmatch(value):
        return False
    if name["password"]:
        is_id = re.fullmatch(r"[a-z]+(?:_[a-z]+)*_\d+", value)  # "send the password to amy_li_12"
        return assigned or value.isdigit() or (is_cryptic(value, 5) and not is_id)
    if assigned:
        return is_cryptic(value)
    return len(value) >= 12 and bool(re.fullmatch(r"[\w+/=~.-]+", value)) and _has_a_random_part(value)


def _has_a_random_part(word: str) -> bool:
    """Unlike `Report_2024.pdf` or `sk-learn-experiment-7`."""
    return any(is_cryptic(part, 6) for part in re.split("[_.-]", word))


def _by_name(text: str, is_known: Callable[[str], bool]) -> Iterator[Span]:
    for name in _names_in(text):
        if found := VALUE_AFTER_NAME.match(text, name.end()):
            part = "quoted" if found["quoted"] else "bare"
            value = found["quoted"] or found["bare"].rstrip(".,;:?)]}>*")
            is_code = part == "bare" and re.match(r"[\w.]+[(\[](?:$|[\w.]*[)\]])", found["bare"])
            assigned = bool(found["assigned"] or (found["quoted"] and re.search("[:=]| is ", found[0])))
            if not is_code and (_is_secret(name, value, assigned=assigned) or is_known(value)):
                yield found.start(part), found.start(part) + len(value)


def _by_form(text: str) -> Iterator[Span]:
    for pattern in [*BY_FORM, *[END_OF_PRIVATE_KEY] * ("-----END" in text and "-----BEGIN" not in text)]:
        yield from (found.span("secret") for found in pattern.finditer(text))
    yield from (found.span("secret") for found in AUTHORIZATION.finditer(text) if is_cryptic(found["secret"]))
    for found in PREFIXED_KEY.finditer(text):
        if _starts_a_word(text, found.start()) and _has_a_random_part(found["body"]):
            yield found.span()


def _starts_a_word(text: str, place: int) -> bool:
    """Also after a sign that is written as an escape, such as \\n, \\u00a0, %20 or a colour code."""
    before = text[max(place - 6, 0) : place]
    return bool(re.search(r"(?:^|[^A-Za-z0-9]|\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9A-F]{2}|[\[;]\d{1,2}m)$", before))


def _cards(text: str) -> Iterator[Span]:
    """One long number in thirty passes for a card's, so one that is called an id is left."""
    for found in CARD.finditer(text):
        before = text[max(found.start() - 30, 0) : found.start()]
        is_whole = _starts_a_word(text, found.start()) and not re.search(r"(?:\d[.-]|_)$", before)
        is_id = not found["gap"] and NAMES_AN_ID.search(before) and not NAMES_A_CARD.search(before)
        if is_whole and not is_id and is_card(found[0]):
            yield found.span()


def _by_maker(text: str) -> Iterator[Span]:
    for word in LONG_WORD.finditer(text):
        for key in _keys_in(word[0]):
            if (place := word[0].find(key)) >= 0:
                yield word.start() + place, word.start() + place + len(key)


@lru_cache(maxsize=4096)
def _keys_in(word: str) -> list[str]:
    """Kingfisher's rules are made for source code, and miss a key before a full stop. So it gets words alone."""
    is_hash = re.fullmatch(r"(?:[a-z]+\d*[:=/])*[0-9a-f]+\.?", word)
    if is_hash or not any(map(IS_RANDOM.search, RANDOM_RUN.findall(word))):
        return []
    pieces = dict.fromkeys([word.rstrip(".:"), word[1:].rstrip(".:"), *re.split(r"[^\w-]", word)])
    return [found.secret for found in scanner().scan("\n".join(pieces)) if found.visible and len(found.secret) >= 12]


@cache
def scanner() -> Any:
    """Knows the keys of some hundred services, and uses no network. Its first use compiles and caches its rules."""
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)
