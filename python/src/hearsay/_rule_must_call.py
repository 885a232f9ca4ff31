from ._cases import Case, Check
from ._script import fit, parse_arguments
from ._transcript import MadeCall, Transcript


def must_call(transcript: Transcript, check: Check) -> bool:
    """Some call of the tool has all the wanted arguments."""
    calls = transcript.calls_of(check["tool"])
    return any(is_wanted(call, transcript.case, check) for call in calls)


def is_wanted(call: MadeCall, case: Case, check: Check) -> bool:
    """The checks of one rule and tool, one for each argument, hold or fail together."""
    wanted = [
        (other["arg"], other["pattern"])
        for other in case["checks"]
        # The check of a tool that takes no argument names none.
        if other["rule"] == check["rule"] and other["tool"] == check["tool"] and other["arg"]
    ]
    return fit(parse_arguments(call.arguments), wanted)
