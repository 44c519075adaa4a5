"""Credentials that are known by their own form: services' keys, private keys, passwords in URLs, card numbers."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

Span = tuple[int, int]

KEY_PREFIX = r"sk-|[sr]k_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|ya29\."
RANDOM_RUN = re.compile(r"[A-Za-z0-9]{20,}|[A-Za-z0-9]{5}(?:\d|[a-z][A-Z])[A-Za-z0-9]{6,}")
# In RE2's syntax, for Arrow. Every text in which `by_form` finds anything matches it; few others do.
HINT = (
    r"(?i:bearer |basic \S{12})|PRIVATE KEY|://[^/\s]*:\S*@|@tcp\(|:thin:|\s(?:-u|--user) |mysql"
    rf"|(?:{KEY_PREFIX})[\w-]{{12}}|{RANDOM_RUN.pattern}"
    r"|\d{13}|\d{4}(?:[\s.\pZ-]| - )(?:\d{4}(?:[\s.\pZ-]| - )\d{4}|\d{6})"
)

KEY_BEGINS, KEY_ENDS = (rf"-----{edge} [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----" for edge in ("BEGIN", "END"))
CERTAIN = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<secret>{KEY_BEGINS}(?:(?!-----)[\w\s+/=\\:,-])*(?:{KEY_ENDS})?)",
        r"""://[^/\s:@"']*:(?!\d+[/?]|\$\{|<)(?P<secret>[^\s"'<>]{1,200})@(?=[\w\[])""",
        r""":thin:\w+/(?P<secret>[^\s"']{1,200})@""",
        r"""curl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:"']*:(?!\$)(?P<secret>[^\s"'\\]+)""",
        r"""mysql\w* (?:[^\n|;&]{0,100}? )?-(?:u|-user)[^\n|;&]{0,100}? -p["']?(?!\$)(?P<secret>[^\s"'\\]+)""",
        r"(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
        r"(?P<secret>A[KS]IA[A-Z0-9]{16})\b",
    )
]
# These are slow, so each is tried only on a text that holds its key.
CERTAIN_BESIDE = {
    "-----END": re.compile(rf"(?<![A-Za-z0-9+/=\s\\])(?P<secret>[A-Za-z0-9+/=\s\\]{{20,}}+{KEY_ENDS})"),
    "@tcp(": re.compile(r"""\w:(?P<secret>[^\s"':]{1,200})@tcp\("""),
}
IF_RANDOM = [
    re.compile(r"(?:[Bb]earer|BEARER|Basic) (?P<secret>[A-Za-z0-9+/=~_.-]{12,})(?<!\.)"),
    re.compile(r"://(?P<secret>[\w-]{16,})@"),
    re.compile(r"/(?:bot\d+:|webhooks/\d+/)(?P<secret>[\w-]{20,})"),
]
# Wider than the services' own formats, so that a key which was cut short, or has a new length, is found too.
PREFIXED_KEY = re.compile(rf"(?:{KEY_PREFIX})(?P<body>[A-Za-z0-9_-]{{12,}})")
LONG_WORD = re.compile(r"(?<![\w.+/=:~%@-])[\w.+/=:~%@-]{20,}", re.ASCII)
IS_RANDOM = re.compile(r"\d[A-Za-z]|(?:[a-z][A-Z].{0,2}){4}")

CARD = re.compile(
    r"[2-6](?:\d{12,18}|\d{3}(?P<gap>[\s.-]| - )(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))"
    r"(?![A-Za-z0-9_]|-\d|\.(?!0\b)\d)"  # a program may have saved it as a float
)
# Visa, Mastercard, American Express, Discover, UnionPay, JCB and Diners Club, by their first digits and lengths.
ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|(?:6[0245]|35)\d{14,17}|3[068]\d{12}", re.ASCII
)
NAMES_AN_ID = re.compile(
    r"(?:(?<![A-Za-z])(?i:order|invoice|tracking|ticket|booking|ref|reference|serial|imei|sku|isbn|id)|[a-z]I[dD]|#)"
    r"""(?i:s|[ _-]?(?:number|num|no\.?|is))*[\s"':=#\[\\]*$"""
)
NAMES_A_CARD = re.compile(r"(?i)card|\bpan\b|\bcc|visa|amex")

WORD = r"(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15})*|[A-Z]{1,15})"
ORDINARY = re.compile(
    rf"[_/-]*{WORD}(?:[_./'-]+{WORD})*[_/!?]*"  # words
    r"|[\d.,:TZ+-]+[a-z%]{0,2}"  # a number or a time
    r"|\w+://.*|[/~].*/.*|[\w.+-]+@[\w-]+(?:\.[a-z]+)+"  # an address or a path
)


def by_form(text: str) -> Iterator[Span]:
    """Where the text holds such credentials. The spans may overlap."""
    for pattern in [*CERTAIN, *(pattern for key, pattern in CERTAIN_BESIDE.items() if key in text)]:
        yield from (found.span("secret") for found in pattern.finditer(text))
    for pattern in IF_RANDOM:
        yield from (found.span("secret") for found in pattern.finditer(text) if is_cryptic(found["secret"]))
    for found in PREFIXED_KEY.finditer(text):
        if _starts_a_word(text, found.start()) and has_a_random_part(found["body"]):
            yield found.span()
    for word in LONG_WORD.finditer(text):
        for key in _services_keys(word[0]):
            if (place := word[0].find(key)) >= 0:
                yield word.start() + place, word.start() + place + len(key)
    yield from _cards(text)


def is_cryptic(value: str, shortest: int = 8) -> bool:
    """Whether it is one piece that is no word, number, time or address, in the letters of a Western keyboard."""
    plain = re.sub("[À-ÿ]", "e", value)
    return len(value) >= shortest and plain.isascii() and len(value.split()) == 1 and not ORDINARY.fullmatch(plain)


def has_a_random_part(word: str) -> bool:
    """Whether it is made of a key's letters, and is unlike `Report_2024.pdf` or `sk-learn-experiment-7`."""
    return bool(re.fullmatch(r"[\w+/=~.%-]+", word)) and any(is_cryptic(part, 6) for part in re.split("[_.-]", word))


def is_card(number: str) -> bool:
    """Whether a card could have this number: by its issuer, its length and Luhn's check digit."""
    digits = re.sub(r"[\s.-]", "", number.removesuffix(".0"))
    if not ISSUED.fullmatch(digits):
        return False
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


@cache
def scanner() -> Any:
    """Kingfisher's, which knows some hundred services' keys. Its first use compiles and caches its rules."""
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)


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


@lru_cache(maxsize=4096)
def _services_keys(word: str) -> list[str]:
    """Kingfisher's rules are made for source code, and miss a key before a full stop. So it gets words alone."""
    is_hash = re.fullmatch(r"(?:[a-z]+\d*[:=/])*[0-9a-f]+\.?", word)
    if is_hash or not any(map(IS_RANDOM.search, RANDOM_RUN.findall(word))):
        return []
    pieces = dict.fromkeys([word.rstrip(".:"), word[1:].rstrip(".:"), *re.split(r"[^\w-]", word)])
    return [found.secret for found in scanner().scan("\n".join(pieces)) if found.visible and len(found.secret) >= 12]
