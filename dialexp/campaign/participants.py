"""Who takes part: their names, their submissions' validity, and the rules on time and language."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import pandas as pd

from dialexp.campaign.inputs import Invalid, checksum
from dialexp.campaign.tasks.base import Answers, ControlTask, Entrant
from dialexp.errors import DialexpError, counted, explained, listing, suggestion
from dialexp.io.dates import Calendar
from dialexp.model.notices import Notice
from dialexp.results.campaign import LanguageRule, Participant


class Aliases:
    """Numbered by checksum, so that neither the alphabet nor the command's order gives anyone away."""

    def __init__(self, entrants: list[Entrant], anonymous: Collection[str]) -> None:
        for name, count in Counter(entrant.name for entrant in entrants).items():
            if count > 1:
                raise DialexpError(
                    f"{count} submissions are called '{name}', and a participant is named by its file. Rename one."
                )
        known_to(entrants, anonymous, "anonymous")
        hidden = [entrant for entrant in entrants if entrant.name in anonymous]
        hidden.sort(key=lambda entrant: checksum([entrant.file] if entrant.file else [], entrant.name.encode()))
        self.names = {entrant.name: f"anonymous-{number}" for number, entrant in enumerate(hidden, 1)}
        self.files = {str(entrant.file): self.names[entrant.name] for entrant in hidden if entrant.file}

    def of(self, name: str) -> str:
        return self.names.get(name, name)

    def within(self, text: str) -> str:
        for secret, alias in (self.files | self.names).items():
            text = re.sub(rf"(?i)(?<![^\W_]){re.escape(secret)}(?![^\W_])", alias, text)
        return text


def known_to(entrants: list[Entrant], names: Collection[str], key: str) -> None:
    """Refuse the setting `key` if any of these names is no participant's."""
    present = [entrant.name for entrant in entrants]
    for name in names:
        if name not in present:
            raise DialexpError(f"{key} names '{name}', who is not a participant. {suggestion(name, present)}")


def validate(
    task: ControlTask, entrant: Entrant, known: Collection[str], participant: Participant
) -> tuple[Answers | None, list[Notice]]:
    """`known` are all items, if any are known. Gives the responses, or None with the participant's `errors` set."""
    checking = task.checking()
    try:
        answers = entrant.read(checking)
        checking.conclude()
    except (DialexpError, OSError) as error:
        participant.errors = error.faults if isinstance(error, Invalid) else [*checking.faults, explained(error)]
        return None, checking.notices
    unknown = [item for item in answers if item not in known] if known else []
    if len(unknown) == len(answers):
        ids = (
            f"none of its ids ({listing(unknown, 3)}) is in the key ({listing(known, 3)})" if answers else "it is empty"
        )
        participant.errors = [f"{entrant.file or entrant.name}: {ids}."]
        return None, checking.notices
    participant.unknown = len(unknown)
    return answers, checking.notices


def remark_on(participant: Participant) -> list[str]:
    """The warnings about one submission."""
    name, said = participant.name, []
    if participant.errors:
        said.append(f"{name} is not scored: {participant.errors[0]}")
    if participant.missing:
        said.append(f"{name} left out {counted(participant.missing, 'item')}; a missing item counts as wrong.")
    if participant.not_entered:
        said.append(f"{name} did not enter {listing(participant.not_entered)}, so it has scores by language only.")
    if participant.unknown:
        said.append(f"{name} answered {counted(participant.unknown, 'item')} that the key lacks; those are ignored.")
    if participant.late:
        said.append(f"{name} came after the deadline.")
    return said


def is_late(entrant: Entrant, deadline: Any, received: dict[str, Any], calendar: Calendar) -> bool:
    """By the time in `received`, or else when the file was last changed."""
    if deadline is None or (entrant.file is None and entrant.name not in received):
        return False

    def moment(value: Any, key: str) -> pd.Timestamp:
        read = calendar.read(pd.Series([value], name=key)).iloc[0]
        if pd.isna(read):
            raise DialexpError(f"{key} is {value!r}, but must be a moment such as 2026-03-04T12:00Z.")
        return read

    limit = moment(deadline, "deadline")
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(deadline)):
        limit += pd.Timedelta(days=1)  # a day's deadline is its end
    came = received.get(entrant.name) or (entrant.file and entrant.file.stat().st_mtime)
    return bool(moment(came, "received") > limit)


def language_rules(participants: list[Participant]) -> list[LanguageRule]:
    """Which rules of the blueprint's annex A4 the participants meet."""
    spoken = Counter(language for participant in participants for language in participant.languages)
    common = [language for language, count in spoken.items() if count == len(participants)]
    breaches = {
        "each participant has two languages": [
            participant.name for participant in participants if len(participant.languages) < 2
        ],
        "one language is common to all": [] if common else ["none is"],
        "each language has two participants": [language for language, count in spoken.items() if count < 2],
    }
    return [LanguageRule(rule=rule, met=not names, breaches=names) for rule, names in breaches.items()]
