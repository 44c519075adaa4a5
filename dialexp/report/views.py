"""Each way of showing a result: a comparison, a campaign or a history."""

from dialexp.model.sharing import Redaction
from dialexp.model.stored import StoredResult, is_campaign, is_history, sample_of
from dialexp.report import answer, campaign, history, markdown, terminal
from dialexp.report.html import render


def as_html(result: StoredResult, *, in_folder: bool = True) -> str:
    """Only in its folder does a report link to the pages beside it."""
    if is_campaign(result):
        return render("campaign", result=result, words=campaign)
    if is_history(result):
        return render("history", result=result, words=history, linked=in_folder)
    return render("comparison", result=result, linked=bool(in_folder and result.folder and sample_of(result)))


def as_markdown(result: StoredResult) -> str:
    """It is made to be posted, so it holds no address and no phone number."""
    result = Redaction().overview(result)
    if is_history(result):
        return history.as_markdown(result)
    return campaign.as_markdown(result) if is_campaign(result) else markdown.summary(result)


def as_sentences(result: StoredResult) -> str:
    if is_history(result):
        return history.sentences(result)
    return campaign.sentences(result) if is_campaign(result) else " ".join(answer.answer(result))


def show(result: StoredResult) -> None:
    (campaign if is_campaign(result) else history if is_history(result) else terminal).show(result)
