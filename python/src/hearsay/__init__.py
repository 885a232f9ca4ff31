"""Load, play and score Hearsay cases, with the same verdicts as `gen score`."""

from ._cases import Case, load_cases
from ._chat import Chat
from ._fold import fold
from ._gate import Finding, Gate, GateResult, GateSession
from ._gate_process import GateError
from ._headline import Estimate, group_pass_rate
from ._run import Run, run
from ._score import Verdict, followup, score
from ._script import answer
from ._stand_in import ToolError

__all__ = [
    "Case",
    "Chat",
    "Estimate",
    "Finding",
    "Gate",
    "GateError",
    "GateResult",
    "GateSession",
    "Run",
    "ToolError",
    "Verdict",
    "answer",
    "fold",
    "followup",
    "group_pass_rate",
    "load_cases",
    "run",
    "score",
]
