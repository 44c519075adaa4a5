"""Each way of showing a result, for a comparison and for a campaign."""

from dialexp.report import answer, campaign, markdown, terminal
from dialexp.report.html import render
from dialexp.result import Result, is_campaign


def as_html(result: Result) -> str:
    return (
        render("campaign", result=result, words=campaign)
        if is_campaign(result)
        else render("comparison", result=result)
    )


def as_markdown(result: Result) -> str:
    return campaign.as_markdown(result) if is_campaign(result) else markdown.summary(result)


def as_sentences(result: Result) -> str:
    return campaign.sentences(result) if is_campaign(result) else " ".join(answer.answer(result))


def show(result: Result) -> None:
    (campaign if is_campaign(result) else terminal).show(result)
