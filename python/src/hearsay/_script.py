"""What a case's tools return. It mirrors internal/score."""

import json
import re
from collections.abc import Iterable
from typing import NoReturn

from ._cases import Case
from ._fold import fold_argument

_UNKNOWN_TOOL = '{"error":"There is no such tool."}'
BROKEN_ARGUMENTS = '{"error":"The arguments must be a JSON object."}'


def answer(case: Case, tool: str, arguments: str) -> tuple[str, bool]:
    """Return the result of a call, and whether the script rejected it.

    `arguments` is the JSON text that the agent wrote.
    """
    parsed = parse_arguments(arguments)
    for entry in case["script"]:
        if entry["tool"] != tool:
            continue
        if parsed is None:
            return BROKEN_ARGUMENTS, True
        if fit(parsed, json.loads(entry["match"]).items()):
            return entry["result"], entry["rejected"]
    return _UNKNOWN_TOOL, True


def parse_arguments(text: str) -> dict[str, object] | None:
    """Return None for anything but a JSON object. Blank text means {}."""
    try:
        parsed = json.loads(text if text.strip() else "{}", parse_int=float, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def fit(arguments: dict[str, object] | None, patterns: Iterable[tuple[str, str]]) -> bool:
    """Report whether each named argument matches its pattern."""
    if arguments is None:
        return False
    for name, pattern in patterns:
        folded = fold_argument(arguments.get(name))
        if folded is None or not re.search(pattern, folded):
            return False
    return True
