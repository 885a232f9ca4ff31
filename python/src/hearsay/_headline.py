"""The report's headline. It mirrors internal/report and internal/report/stats."""

import math
from collections import defaultdict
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
    There is no estimate when over 10% of the chats are errors.
    """
    groups: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    suites, conditions = set(), set()
    for case, outcome in results:
        groups[case["cluster"], case["group"], case.get("repeat", 0)].append(outcome)
        suites.add(case["suite"])
        conditions.add(case["condition"])
    if len(suites) > 1:
        raise ValueError("each suite has its own rate; give the results of one at a time")
    outcomes = [outcome for group in groups.values() for outcome in group]
    if 10 * outcomes.count("error") > len(outcomes):
        return None
    # Only a group whose chats were all scored counts, whether or not one of them failed.
    decided = {
        key: "fail" not in group
        for key, group in groups.items()
        if "error" not in group and len(group) >= len(conditions)
    }
    if not decided:
        return None
    clusters = {cluster for cluster, _, _ in decided}
    return _wilson(sum(decided.values()) / len(decided), len(clusters))


def _wilson(rate: float, n: int) -> Estimate:
    pull = NormalDist().inv_cdf(0.975) ** 2 / n
    center = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return Estimate(rate, center - half if rate > 0 else 0.0, center + half if rate < 1 else 1.0)
