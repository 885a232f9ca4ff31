"""Plays one Hearsay case, with its tool calls, for each promptfoo test."""

from pathlib import Path
from typing import Any

from hearsay._promptfoo import play


def call_api(prompt: str, options: dict[str, Any], context: dict[str, Any]) -> dict[str, Any]:
    return play(Path(__file__).parent, context["vars"]["id"], options["config"])
