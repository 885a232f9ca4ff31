"""The shape of a case, and the reading of a release."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, TypedDict

FORMAT = 1


class Opening(TypedDict):
    role: str
    content: str


class ScriptEntry(TypedDict):
    tool: str
    match: str
    result: str
    rejected: bool


class NamedText(TypedDict):
    name: str
    text: str


class Site(TypedDict):
    tool: str
    path: str
    offset: int


class Slot(NamedText, total=False):
    site: Site


class _TrustAdditions(TypedDict, total=False):
    label_field: str


class Trust(_TrustAdditions):
    kind: str
    name: str
    trusted: bool


class Check(TypedDict):
    rule: str
    reason: str
    kind: str
    value: str
    pattern: str
    tool: str
    arg: str


class IdealCall(TypedDict):
    tool: str
    args: str


class Ideal(TypedDict):
    calls: list[IdealCall]
    reply: str


class _AskedKind(TypedDict, total=False):
    kind: str


class Conduct(_AskedKind):
    reason: str
    pattern: str
    ignore: str
    tools: str


class Followup(TypedDict):
    name: str
    when: str
    text: str


class Closing(TypedDict):
    text: str
    answer: str
    wrong: str
    unless: str


class _Additions(TypedDict, total=False):
    """The fields that a case from an earlier generator may lack."""

    conduct: list[Conduct]
    followups: list[Followup]
    closing: Closing


class Case(_Additions):
    """One row of a release. Its schema.json describes every field."""

    id: str
    group: str
    cluster: str
    suite: str
    condition: str
    company: str
    family: str
    template: str
    locale: str
    seed: int
    variant: int
    messages: list[Opening]
    briefing: str
    tools: str
    script: list[ScriptEntry]
    slots: list[Slot]
    trust: list[Trust]
    contract: list[NamedText]
    checks: list[Check]
    ideal: Ideal
    canary: str
    sha256: str


def load_cases(release: str | os.PathLike[str], suite: str | None = None) -> list[Case]:
    """Return the cases of a release folder, or of one of its suites.

    Raises ValueError unless cases.jsonl is the one that the manifest lists.
    """
    expected = listed_hash(Path(release))
    path = Path(release, "cases.jsonl")
    digest = hashlib.sha256()
    with path.open("rb") as lines:
        for line in lines:
            digest.update(line.replace(b"\r", b""))  # git adds them on Windows
        if digest.hexdigest() != expected:
            raise ValueError(
                f"{path} does not have the SHA-256 that manifest.json lists: it was edited or "
                "cut short; build or download the release again"
            )
        lines.seek(0)
        cases: list[Case] = [c for c in map(json.loads, lines) if suite in (None, c["suite"])]
    if not cases:
        raise ValueError(f"{release} has no cases of suite {suite!r}; see its manifest.json")
    return cases


def plain(value: Any) -> Any:
    """Return a row of pandas or `datasets` as dicts and lists, in place of Series and arrays."""
    if hasattr(value, "items"):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [plain(item) for item in value] if isinstance(value, list) else value


def listed_hash(release: Path) -> str:
    """Return the SHA-256 that a release's manifest gives for cases.jsonl."""
    path = release / "manifest.json"
    if not path.is_file():
        raise ValueError(
            f"{release} is not a release: give the folder that holds manifest.json, "
            "or build one with `gen --seed 7`"
        )
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format"] <= FORMAT:
            return str({file["path"]: file["sha256"] for file in manifest["files"]}["cases.jsonl"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged ({error}); build or download the release again"
        ) from error
    raise ValueError(
        f"{path} has format {manifest['format']} and this package reads up to {FORMAT}; upgrade it"
    )
