"""What a solved task costs."""

from dialexp.model.corpus import OWN_MEASURES, Corpus
from dialexp.results.gaps import Cost


def costs_per_solved(corpus: Corpus) -> list[Cost]:
    """For each amount that dialogues use up, each version's total over its number of passes of the first outcome."""
    outcomes, versions = corpus.outcomes, corpus.dialogues["version"]
    solved = next((name for name in outcomes if corpus.is_pass_or_fail(name)), None)
    if solved is None or solved in corpus.lower_is_better:
        return []
    costs = []
    for name in outcomes:
        if (
            name in (*corpus.lower_is_better, *OWN_MEASURES)
            and not corpus.is_binary(name)
            and outcomes[name].min() >= 0
        ):
            totals = outcomes[[name, solved]].dropna().groupby(versions).sum().reindex(list(corpus.versions))
            amounts = totals[name] / totals[solved].where(totals[solved] > 0)
            costs.append(Cost(outcome=name, per=solved, amounts=amounts.to_dict()))
    return costs
