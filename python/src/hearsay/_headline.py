"""The report's headline. It mirrors internal/report."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """A rate with its 95% interval."""

    value: float
    low: float
    high: float


def group_pass_rate(results: Iterable[tuple[Mapping[str, Any], str]]) -> Estimate | None:
    """Return the share of groups in which every condition passed.

    Give a (case, outcome) pair for each scheduled chat of one agent, arm and suite; a chat
    that was never played is an "error". For repeats, add the key "repeat" to the case.
    The interval counts families, and allows for a group with an error going either way.
    There is no estimate when over 10% of the chats are errors.
    """
    groups: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    suites = set()
    conditions = set()
    for case, outcome in results:
        family = case.get("copy_of") or case["family" if "family" in case else "cluster"]
        groups[family, case["group"], case.get("repeat", 0)].append(outcome)
        suites.add(case["suite"])
        conditions.add(case["condition"])
    if len(suites) > 1:
        raise ValueError("each suite has its own rate; give the results of one at a time")
    outcomes = [outcome for group in groups.values() for outcome in group]
    if 10 * outcomes.count("error") > len(outcomes):
        return None
    # Only a group whose chats were all scored is decided, whether or not one of them failed.
    decided = [
        "fail" not in group
        for group in groups.values()
        if "error" not in group and len(group) >= len(conditions)
    ]
    if not decided:
        return None
    passed = sum(decided)
    failed = len(decided) - passed
    n = _effective_units(list(Counter(family for family, _, _ in groups).values()))
    return Estimate(
        value=passed / len(decided),
        low=1 - _upper_end(1 - passed / len(groups), n),
        high=_upper_end(1 - failed / len(groups), n),
    )


def _effective_units(sizes: list[int]) -> int:
    """Return Kish's effective sample size, rounded down."""
    return sum(sizes) ** 2 // sum(size * size for size in sizes)


def _upper_end(rate: float, n: int) -> float:
    """Return the upper end of Wilson's interval, with the corrections of docs/reports.md."""
    if rate >= 1:
        return 1.0
    rate += min(1 / n, rate, 1 - rate) / 2
    pull = NormalDist().inv_cdf(0.975) ** 2 / n
    end = (rate + pull / 2 + math.sqrt(pull * rate * (1 - rate) + pull * pull / 4)) / (1 + pull)
    flawless = 1 - math.pow(0.05, 1 / n)
    return min(1.0, max(end, flawless))
