"""Each way of showing a result, for each kind of result."""

from dialexp.report import answer, campaign, history, markdown, sweep, sweep_sentences, terminal
from dialexp.report.html import render
from dialexp.results.campaign import CampaignResult
from dialexp.results.comparison import ComparisonResult
from dialexp.results.history import HistoryResult
from dialexp.results.sharing import Redaction
from dialexp.results.stored import AnyResult, StoredResult
from dialexp.results.sweep import SweepResult


def as_html(stored: StoredResult, *, in_folder: bool = True) -> str:
    """The content of report.html. Only in its folder does it link to the pages beside it."""
    match result := stored.record:
        case ComparisonResult():
            return render("comparison", result=result, linked=bool(in_folder and stored.folder and stored.sample))
        case HistoryResult():
            return render("history", result=result, words=history, linked=in_folder)
        case CampaignResult():
            return render("campaign", result=result, words=campaign)
        case SweepResult():
            return render("sweep", summary=result, words=sweep_sentences, tables=sweep)


def as_markdown(whole: AnyResult) -> str:
    """The content of summary.md. It is made to be posted, so it holds no address and no phone number."""
    match result := Redaction()(whole):
        case ComparisonResult():
            return markdown.summary(result)
        case HistoryResult():
            return history.as_markdown(result)
        case CampaignResult():
            return campaign.as_markdown(result)
        case SweepResult():
            return sweep.as_markdown(result)


def as_sentences(result: AnyResult) -> str:
    """The answer as one paragraph."""
    match result:
        case ComparisonResult():
            return " ".join(answer.answer(result))
        case HistoryResult():
            return " ".join(history.paragraphs(result))
        case CampaignResult():
            return campaign.sentences(result)
        case SweepResult():
            return f"{sweep.progress(result)}."


def show(result: AnyResult) -> None:
    """Print the result."""
    match result:
        case ComparisonResult():
            terminal.show(result)
        case HistoryResult():
            history.show(result)
        case CampaignResult():
            campaign.show(result)
        case SweepResult():
            sweep.show(result)
