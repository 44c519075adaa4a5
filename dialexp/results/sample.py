"""Whole transcripts, of as many dialogues as a page can hold."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

from dialexp.errors import CONTROLS

WholeTranscript = dict[str, Any]
MOST_DIALOGUES, MOST_BYTES = 5_000, 20_000_000
STRAIGHT = str.maketrans("‘’ʼ“”", "'''\"\"")
IN_PAGE = re.compile(r'<script type="application/json" id="sample">(.*?)</script>', re.DOTALL)


@dataclass(frozen=True)
class Sample:
    """Plain values, since explore.html holds them as JSON.

    Attributes:
        transcripts: each has its `row` in dialogues.csv and, unless they are private, its `steps`, its other
            `texts` by name, and the number of its `prompt`. A step has a `kind` and a `turn`: `user` and `system`
            have a `text`; a `call` has `tool`, `arguments`, `result`, the result's whole `length`, and `failed`.
            A step's `marks` pair the number of each feature that shows in it with its value there, if it has one.
        prompts: the distinct system prompts.
        features: the `name` and the `term` of each feature that is marked.
        writes: the tools that change something.
        crashed: the rows whose run crashed.
    """

    transcripts: list[WholeTranscript]
    prompts: list[str] = field(default_factory=list)
    features: list[dict[str, str | None]] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    crashed: list[int] = field(default_factory=list)

    @classmethod
    def from_page(cls, page: str) -> Self | None:
        found = IN_PAGE.search(page)
        return cls(**json.loads(found[1])) if found else None

    @property
    def rows(self) -> list[int]:
        return [transcript["row"] for transcript in self.transcripts]

    def only(self, rows: set[int]) -> Self:
        kept = [transcript for transcript in self.transcripts if transcript["row"] in rows]
        used = {transcript.get("prompt") for transcript in kept}
        return replace(self, transcripts=kept, prompts=[text * (k in used) for k, text in enumerate(self.prompts)])


def texts_in(transcript: WholeTranscript) -> list[str]:
    """All that a search for text looks at, apart from the id and the task."""
    steps = [step.get(key) for step in transcript.get("steps", []) for key in ("text", "tool", "arguments", "result")]
    return [text for text in [*transcript.get("texts", {}).values(), *steps] if text]


def searchable(text: str) -> str:
    """The text as a search sees it: in lower case, and with straight quotes."""
    return text.lower().translate(STRAIGHT)


def script_json(content: Any) -> str:
    """JSON that cannot end the script element that holds it, and has no raw control character."""
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return re.sub(f"[<{CONTROLS}]", lambda sign: f"\\u{ord(sign[0]):04x}", text)
