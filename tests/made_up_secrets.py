"""Credentials that are made up when a test runs, so that the repository holds none."""

import base64
import random
import string

LETTERS = string.ascii_letters + string.digits


class MadeUp:
    """Each kind gives a text as a log would hold it, and the part of it that must appear nowhere."""

    KINDS = ("key", "vendors_key", "bearer", "jwt", "password", "password_in_url", "private_key", "card")

    def __init__(self, seed):
        self.random = random.Random(seed)

    def letters(self, length, among=LETTERS):
        return "".join(self.random.choices(among, k=length - 1)) + "7"

    def key(self):
        return "sk-" + "proj-" + (secret := self.letters(30)), secret

    def vendors_key(self):
        return "shp" + "at_" + (secret := self.letters(32, "0123456789abcdef")), secret

    def bearer(self):
        return f"Bearer {(secret := self.letters(28))}", secret

    def jwt(self):
        parts = [base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b'{"alg":"HS256"}', b'{"sub":"17"}')]
        return ".".join([*parts, secret := self.letters(43)]), secret

    def password(self):
        return f"password={(secret := self.letters(11))}", secret

    def password_in_url(self):
        return f"postgres://app:{(secret := self.letters(12))}@db.internal/shop", secret

    def private_key(self):
        begin, end = (f"-----{edge} RSA " + "PRIVATE KEY-----" for edge in ("BEGIN", "END"))
        return "\n".join([begin, self.letters(64), secret := self.letters(64), end]), secret

    def card(self):
        digits = "4" + self.letters(14, string.digits)
        total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(digits))
        return (number := f"{digits}{-total % 10}"), number

    def each(self):
        return [getattr(self, kind)() for kind in self.KINDS]
