"""Each way of showing a result, for a comparison and for a campaign."""

from dialexp.report import answer, campaign, markdown, terminal
from dialexp.report.html import render
from dialexp.result import Result


def as_html(result: Result) -> str:
    return (
        render("campaign", result=result, words=campaign) if "scores" in result else render("comparison", result=result)
    )


def as_markdown(result: Result) -> str:
    return campaign.as_markdown(result) if "scores" in result else markdown.summary(result)


def as_sentences(result: Result) -> str:
    return campaign.sentences(result) if "scores" in result else " ".join(answer.answer(result))


def show(result: Result) -> None:
    (campaign if "scores" in result else terminal).show(result)
