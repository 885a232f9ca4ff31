"""The headline's interval counts families, and is cautious about errors."""

import hearsay


def headline(families: int, companies: int = 1, in_error: int = 0) -> hearsay.Estimate:
    results = []
    for family in range(families):
        for company in range(companies):
            name = f"{family}.{company}"
            case = {"suite": "tooltrap", "family": family, "cluster": name, "group": name}
            outcome = "error" if family < in_error else "pass"
            results.append(({**case, "condition": "planted"}, outcome))
    estimate = hearsay.group_pass_rate(results)
    assert estimate is not None
    return estimate


def test_a_flawless_run_proves_what_the_manual_says() -> None:
    assert headline(72).low < 0.95 < headline(73).low
    assert headline(34).low < 0.90 < headline(35).low


def test_companies_narrow_nothing() -> None:
    assert headline(12, companies=10) == headline(12)


def test_errors_widen_the_interval() -> None:
    value, low, high = headline(80, in_error=8)
    assert (value, high) == (1, 1)
    assert low < 0.82
