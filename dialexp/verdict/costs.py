"""What a solved task costs."""

from dialexp.model.corpus import OWN_MEASURES, Corpus
from dialexp.results.gaps import Cost


def costs_per_solved(corpus: Corpus) -> list[Cost]:
    """For each amount that dialogues use up, each version's mean over its share of passes in the first outcome."""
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
            # Means, since some runs may lack the amount.
            means = outcomes[[name, solved]].groupby(versions).mean().reindex(list(corpus.versions))
            amounts = means[name] / means[solved].where(means[solved] > 0)
            costs.append(Cost(outcome=name, per=solved, amounts=amounts.to_dict()))
    return costs
