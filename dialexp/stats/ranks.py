"""Ranks that show ties."""

from collections.abc import Sequence


def rank_ranges(names: Sequence[str], wins: Sequence[tuple[str, str]]) -> dict[str, Sequence[int]]:
    """The best and the worst place that the clear wins leave open. Each win is a winner and a loser."""
    winners, losers = [winner for winner, _ in wins], [loser for _, loser in wins]
    return {name: (1 + losers.count(name), len(names) - winners.count(name)) for name in names}
