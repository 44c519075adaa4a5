"""E-mail addresses and phone numbers, replaced by numbers that keep different ones apart."""

import re

# The domain may be cut short, as in a long name that a message quotes.
ADDRESS = r"(?<![\w.+'-])\w[\w.+'-]{0,63}(?=(?:@|%40)(?:(?:[\w-]+\.)+[^\W\d_]{2,}|[\w.-]*…))"
GROUP = r"[ ./-]?(?:\(\d{1,5}\)[ .-]?)?\d"
PHONE = (
    r"(?<![A-Za-z0-9.+])(?<!\d[ ,:/-])(?:"
    rf"\+ ?[1-9](?:{GROUP}){{7,14}}"  # international
    r"|(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|[2-9]\d\d(?P<gap>[ .-])\d{3}(?P=gap))\d{4}"  # North American
    r"|(?!\d\d[./-]\d\d[./-]\d{4})(?:\(0\d{1,4}\) ?\d(?:[ -]?\d){5,8}"  # national
    r"|0(?!00)\d(?:[ /-]?\d){8,12}|0\d(?:\.\d\d){4})"
    r"|1[3-9]\d[ -]\d{4}[ -]\d{4}|[6-9]\d{4} \d{5}"  # Chinese and Indian mobiles
    r")(?![A-Za-z0-9]|[.,:]\d)"
)
# Bare digits could be an order's number, so they count only after such a name.
PHONE_NAME = r"(?i:phone|mobile|msisdn|whatsapp|caller|\b(?:tel|ani|fax|cell)\b|call me|(?:from|to)_number)"
CONTACT = re.compile(
    rf"(?P<person>{ADDRESS})|(?P<phone>{PHONE})"
    rf"|(?P<name>{PHONE_NAME}[^\d@+(\n]{{0,20}}(?<![^\W_]))(?P<digits>[1-9](?:[ -]?\d){{6,14}})(?![\w@]|[.,:-]\d)"
)
DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Contacts:
    """Masks texts: `amy@example.com` becomes `[person 1]@example.com`, and `+44 20 7946 0000` `[phone 2]`."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        return CONTACT.sub(self._placeholder, text) if re.search(r"@|%40|\d\d\D{0,2}\d\d\D{0,2}\d\d", text) else text

    def _placeholder(self, found: re.Match[str]) -> str:
        contact = found["person"] or found["phone"] or found["digits"]
        if DATE.match(contact) and not found["person"]:
            return found[0]
        number = self.numbers.setdefault(contact, len(self.numbers) + 1)
        return f"{found['name'] or ''}[{'person' if found['person'] else 'phone'} {number}]"


def without_contacts(text: str) -> str:
    return Contacts()(text)
