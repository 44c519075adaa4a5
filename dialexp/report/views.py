"""Each way of showing a result, for a comparison and for a campaign."""

from dialexp.model.stored import StoredResult, is_campaign, sample_of
from dialexp.report import answer, campaign, markdown, terminal
from dialexp.report.html import render


def as_html(result: StoredResult, *, in_folder: bool = True) -> str:
    """Only in its folder does a report link to explore.html."""
    if is_campaign(result):
        return render("campaign", result=result, words=campaign)
    return render("comparison", result=result, linked=bool(in_folder and result.folder and sample_of(result)))


def as_markdown(result: StoredResult) -> str:
    return campaign.as_markdown(result) if is_campaign(result) else markdown.summary(result)


def as_sentences(result: StoredResult) -> str:
    return campaign.sentences(result) if is_campaign(result) else " ".join(answer.answer(result))


def show(result: StoredResult) -> None:
    (campaign if is_campaign(result) else terminal).show(result)
