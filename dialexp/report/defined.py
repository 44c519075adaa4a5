"""The user's own features: their table, what is said of the judge, and its proposals as a config."""

from collections.abc import Sequence

import yaml

from dialexp.report.numbers import amount, p_value, percent, plain
from dialexp.results.comparison import ComparisonResult
from dialexp.results.explanation import Pattern
from dialexp.results.statements import Defined

VERDICTS = {
    "finding": "changed, and goes with it",
    "lead": "may do both",
    "unclear": "may do both",
    "changed_only": "changed only",
    "outcome_only": "goes with it, unchanged",
    "neither": "no evidence of either",
    "untested": "not tested",
}


def table(result: ComparisonResult) -> tuple[list[str], list[list[str]]]:
    """The headers and the rows: each side's mean, and the tests of its change and of its association."""
    rows = [
        [
            row.feature + " [model-labelled]" * bool(row.judged),
            f"{amount(row.baseline, row.unit)} → {amount(row.alternate, row.unit)}",
            "–" if row.shift_p is None else f"p {p_value(row.shift_p)}",
            "–"
            if row.tie is None or row.tie_p is None
            else f"{row.outcome}: r = {plain(round(row.tie, 2))}, p {p_value(row.tie_p)}",
            "an outcome" if row.feature == row.outcome else VERDICTS[row.kind],
        ]
        for row in result.defined
        if row.feature == row.outcome or row.feature not in (gap.outcome for gap in result.gaps)
    ]
    return ["Your feature", "Baseline → alternate", "Change", "Association", "Result"], rows


def judge_lines(rows: Sequence[Defined | Pattern]) -> list[str]:
    """For each question, who labelled it, and how well if that is known."""
    said = []
    for row in _once(rows):
        if judged := row.judged:
            line = f"{row.feature} is model-labelled by {judged.model}, which was asked “{judged.question}”"
            if judged.proposed_from is not None:
                line += " The model proposed this, and the runs that it read for that are left out."
            if (found := judged.agreement) and found.dialogues:
                kappa = plain(round(found.kappa, 2)) if found.kappa is not None else "–"
                share = f"{percent(found.share)} of {found.dialogues:,} dialogues"
                line += f" It agrees with {found.field} in {share} (κ = {kappa})."
            said.append(line)
    return said


def proposals(rows: Sequence[Defined | Pattern]) -> str | None:
    """An option of `features` that asks what the judge proposed; None if it proposed nothing."""
    asked = {row.feature: row.judged for row in _once(rows) if row.judged and row.judged.proposed_from is not None}
    if not asked:
        return None
    # Hydra would take ${...} for a setting's value.
    define = {name: {"ask": judged.question.replace("${", "$ {")} for name, judged in asked.items()}
    advice = (
        "# Proposed by a language model. To keep them, save this as features/NAME.yaml in your --config-dir and\n"
        "# add features=NAME. On the logs that it read for them, they would look better than they are.\n"
    )
    return advice + str(
        yaml.safe_dump({"defaults": ["all", "_self_"], "define": define}, allow_unicode=True, sort_keys=False)
    )


def _once(rows: Sequence[Defined | Pattern]) -> list[Defined | Pattern]:
    return list({row.feature: row for row in rows}.values())
