"""The result that users get: what results.json holds, able to show itself and the dialogues behind it."""

from typing import Any

import pandas as pd

from dialexp.errors import printable
from dialexp.report import notebook, views
from dialexp.results.stored import StoredResult


class Result(StoredResult):
    """Read it like the dictionary that `to_dict` gives. `folder` holds its files, if it has any."""

    def to_html(self) -> str:
        """The content of report.html."""
        return views.as_html(self)

    def to_markdown(self) -> str:
        """The content of summary.md."""
        return views.as_markdown(self.record)

    def find(self, *, of: str | None = None, text: str | None = None, **filters: Any) -> pd.DataFrame:
        """The rows of `dialogues` that fit all filters, as in explore.html: `find(tasks="lost", side="alternate")`.

        The filters are `side`, `outcome`, `tasks`, `cause`, `account`, `segment`, `has`, `lacks` and `crash`.
        `of` names the outcome that they refer to, if it is not the first.
        """
        return notebook.find(self, of, text, filters)

    def show(self, id: Any = None, *, side: str | None = None, task: Any = None) -> notebook.Shown:
        """A dialogue by its `id`, or both versions' runs of a `task`. Give `side` if both have that id."""
        return notebook.show(self, id, side, task)

    def __repr__(self) -> str:
        return printable(f"<Result {self.name}: {views.as_sentences(self.record)}>")

    def _repr_html_(self) -> str:
        return notebook.framed(views.as_html(self, in_folder=False))
