"""Each way of showing a result, for each kind of result."""

from dialexp.report import (
    campaign,
    comparison,
    explanation,
    history,
    markdown,
    standings,
    sweep,
    sweep_sentences,
    terminal,
)
from dialexp.report.blocks import Opening, Summary
from dialexp.report.html import render
from dialexp.results.campaign import CampaignResult
from dialexp.results.comparison import ComparisonResult
from dialexp.results.explanation import ExplanationResult
from dialexp.results.history import HistoryResult
from dialexp.results.sharing import Redaction
from dialexp.results.standings import StandingsResult
from dialexp.results.stored import AnyResult, Explorable, StoredResult
from dialexp.results.sweep import SweepResult


def as_html(stored: StoredResult, *, in_folder: bool = True) -> str:
    """The content of report.html. Only in its folder does it link to the pages beside it."""
    in_folder = in_folder and stored.folder is not None
    linked = bool(in_folder and stored.sample)
    match result := stored.record:
        case ComparisonResult():
            return render("comparison", result=result, linked=linked)
        case ExplanationResult():
            return render("explanation", result=result, words=explanation, linked=linked)
        case StandingsResult():
            return render("standings", result=result, words=standings, linked=linked)
        case HistoryResult():
            return render("history", result=result, words=history, linked=in_folder)
        case CampaignResult():
            return render("campaign", result=result, words=campaign, linked=in_folder)
        case SweepResult():
            return render("sweep", summary=result, words=sweep_sentences, tables=sweep, linked=in_folder)


def as_markdown(whole: AnyResult) -> str:
    """The content of summary.md. It is made to be posted, so it holds no address and no phone number."""
    match result := Redaction()(whole):
        case CampaignResult():
            return campaign.as_markdown(result)
        case SweepResult():
            return sweep.as_markdown(result)
    return markdown.page(_summary(result), result.warnings)


def as_sentences(result: AnyResult) -> str:
    """The answer as one paragraph."""
    match result:
        case CampaignResult():
            return campaign.sentences(result)
        case SweepResult():
            return f"{sweep.progress(result)}."
    return " ".join(str(block) for block in _summary(result).blocks if isinstance(block, Opening))


class Screen:
    """Prints a result, whose answer may come before the rest."""

    def __init__(self) -> None:
        self.shown: ComparisonResult | None = None

    def show_answer(self, result: ComparisonResult) -> None:
        """Print what is known before the paper's experiment."""
        terminal.answer(_summary(result), result)
        self.shown = result

    def show(self, result: AnyResult) -> None:
        """Print the finished result, without what was printed before."""
        match result:
            case CampaignResult():
                campaign.show(result)
            case SweepResult():
                sweep.show(result)
            case _:
                if self.shown:
                    terminal.warn(result.warnings[len(self.shown.warnings) :])
                else:
                    terminal.answer(_summary(result), result)
                terminal.closing(_summary(result), result)


def _summary(result: Explorable | HistoryResult) -> Summary:
    match result:
        case ComparisonResult():
            return comparison.summary(result)
        case ExplanationResult():
            return explanation.summary(result)
        case StandingsResult():
            return standings.summary(result)
        case HistoryResult():
            return history.summary(result)
