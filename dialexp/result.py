"""The result that users get: what results.json holds, able to show itself."""

from html import escape

from dialexp.errors import printable
from dialexp.model.stored import StoredResult
from dialexp.report import views


class Result(StoredResult):
    """Read it like the dictionary that `to_dict` gives. `folder` holds its files, if it has any."""

    def to_html(self) -> str:
        """The content of report.html."""
        return views.as_html(self)

    def to_markdown(self) -> str:
        """The content of summary.md."""
        return views.as_markdown(self)

    def __repr__(self) -> str:
        return printable(f"<Result {self.name}: {views.as_sentences(self)}>")

    def _repr_html_(self) -> str:
        """In a frame, so that the report's styles stay out of the notebook."""
        return f'<iframe sandbox srcdoc="{escape(self.to_html())}" style="width:100%;height:720px;border:0"></iframe>'
