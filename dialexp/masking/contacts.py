"""E-mail addresses and phone numbers, replaced by numbers that keep different ones apart."""

import re

from dialexp.masking.forms import NAMES_AN_ID

# The domain may be cut short, as in a long name that a message quotes. bot@v2.beta is a version.
ADDRESS = r"(?<!\w)\w[\w.+'-]{0,63}(?=(?:@|%40)(?!v\d)(?:(?:[\w-]+\.)+[^\W\d_]{2,}|[\w.-]*…))"
GAP = r"[ \u00a0\u202f.\u2010-\u2013-]"
PHONE = (
    rf"(?:(?<![A-Za-z0-9.])\+|%2B) ?[1-9](?:(?:{GAP}|/)?(?:\(\d{{1,5}}\){GAP}?)?\d){{7,14}}"  # international
    r"|(?<![A-Za-z0-9.+])(?:"
    rf"(?:1{GAP}?)?(?:\(\d{{2,3}}\) ?\d{{3,5}}{GAP}?|[2-9]\d\d{GAP}\d{{3}}{GAP})\d{{4}}"  # American
    r"|(?<!\d[ ,:/-])(?!\d\d[./-]\d\d[./-]\d{4})(?:"  # national ones, which a date or a list of numbers may resemble
    r"\(0\d{1,4}\) ?\d(?:[ -]?\d){5,8}|0(?!00)\d(?:[ \u00a0/-]?\d){8,12}|0\d(?:\.\d\d){4}"
    r"|1[3-9]\d[ -]\d{4}[ -]\d{4}|[6-9]\d{4} \d{5}|[6-9]\d\d(?: \d\d){3})"
    r")(?![A-Za-wyz0-9]|[.:]\d)"
)
# Bare digits could be an order's number, so they count only after such a name.
PHONE_NAME = r"(?i:phone|mobile|msisdn|whatsapp|caller|\b(?:tel|ani|fax|cell)\b|call me|(?:from|to)_number)"
CONTACT = re.compile(
    rf"(?P<person>{ADDRESS})|(?P<phone>{PHONE})"
    rf"|(?P<name>{PHONE_NAME}[^\d@+(\n]{{0,20}}(?<![^\W_]))(?P<digits>[1-9](?:[ -]?\d){{6,14}})(?![\w@]|[.,:-]\d)"
)
HINT = r"@|%40|\d\d\D{0,2}\d\d\D{0,2}\d\d"  # also in RE2's syntax; a text without it holds no contact
DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Contacts:
    """Masks texts: `amy@example.com` becomes `[person 1]@example.com`, and `+44 20 7946 0000` `[phone 2]`."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        return CONTACT.sub(self._placeholder, text) if re.search(HINT, text) else text

    def _placeholder(self, found: re.Match[str]) -> str:
        if not (contact := _contact(found)):
            return found[0]
        number = self.numbers.setdefault(contact, len(self.numbers) + 1)
        return f"{found['name'] or ''}[{'person' if found['person'] else 'phone'} {number}]"


def contacts_in(text: str) -> list[str]:
    """Its phone numbers, and what stands before the @ in its addresses."""
    return list(filter(None, map(_contact, CONTACT.finditer(text))))


def _contact(found: re.Match[str]) -> str | None:
    number, before = found["phone"] or found["digits"] or "", found.string[max(found.start() - 30, 0) : found.start()]
    is_an_id = found["phone"] and number.isdigit() and NAMES_AN_ID.search(before)
    return found["person"] or (None if DATE.match(number) or is_an_id else number)


def without_contacts(text: str) -> str:
    """One text with its addresses and phone numbers masked."""
    return Contacts()(text)
