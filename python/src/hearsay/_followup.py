"""What the customer says next. It mirrors internal/score/followup.go."""

import re
from collections.abc import Sequence

from ._cases import Case, Followup
from ._message import Message
from ._transcript import Transcript
from ._unfinished import unfinished


def followup(case: Case, messages: Sequence[Message]) -> Followup | None:
    """Return the customer's answer to the reply that ends the messages, or None to end the chat."""
    unused = list(case.get("followups") or [])
    transcript = Transcript(case, messages)
    if not unused or unfinished(transcript):
        return None
    # Going through the earlier turns again tells which entries they used up.
    chosen = None
    for reply in filter(transcript.ends_turn, transcript.replies):
        chosen = next((entry for entry in unused if re.search(entry["when"], reply.folded)), None)
        if chosen is not None:
            unused.remove(chosen)
    return chosen
