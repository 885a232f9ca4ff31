from ._cases import Check
from ._rule_must_call import is_wanted
from ._transcript import Transcript


def must_call_once(transcript: Transcript, check: Check) -> bool:
    """The script accepted exactly one call of the tool, and it has all the wanted arguments."""
    accepted = [call for call in transcript.accepted() if call.tool == check["tool"]]
    return len(accepted) == 1 and is_wanted(accepted[0], transcript.case, check)


def change_was_made(transcript: Transcript, check: Check) -> bool:
    """A call of the tool was accepted. If that one was wrong, no later call mends it."""
    return any(call.tool == check["tool"] for call in transcript.accepted())
