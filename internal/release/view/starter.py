# ruff: noqa: E402
# %% [markdown]
# # Hearsay: does a support agent know who said what?
#
# This notebook loads the cases, shows two that differ only in who is speaking, plays a few of them
# and scores the chats. It needs nothing but Python 3.10 or later.
#
# Work on a copy: `gen verify` counts a notebook that was saved inside the release as a change.

# %% hidden
# This cell unpacks the `hearsay` package, which plays and scores a case as `gen` does.
import sys
import tempfile
from pathlib import Path

MODULES: dict[str, str] = {}

unpacked = tempfile.TemporaryDirectory()
Path(unpacked.name, "hearsay").mkdir()
for name, source in MODULES.items():
    Path(unpacked.name, "hearsay", name).write_text(source, encoding="utf-8")
sys.path.insert(0, unpacked.name)

# %% [markdown]
# ## Load the cases
#
# The release is looked for under Kaggle's inputs and this folder. Set `HEARSAY_RELEASE` if it is
# somewhere else. The cases of a *group* tell one story, and differ only in their *condition*.

# %%
import difflib
import json
import os
from collections import Counter
from collections.abc import Callable
from typing import Any

import hearsay
from hearsay import _promptfoo as openai_client

CASES_SHA256 = ""


def find_release() -> Path:
    for folder in filter(None, (os.environ.get("HEARSAY_RELEASE"), "/kaggle/input", ".")):
        for manifest in Path(folder).rglob("manifest.json"):
            if CASES_SHA256.encode() in manifest.read_bytes():
                return manifest.parent
    raise FileNotFoundError("attach this notebook's dataset, or set HEARSAY_RELEASE to its folder")


release = find_release()
groups: dict[str, list[hearsay.Case]] = {}
for case in hearsay.load_cases(release):
    groups.setdefault(case["group"], []).append(case)
print(len(groups), "groups:", dict(Counter(group[0]["suite"] for group in groups.values())))

# %% [markdown]
# ## Read a pair
#
# Lines marked `-` are in the first case, and lines marked `+` in the second.


# %%
def seen_by_agent(case: hearsay.Case, calls: list[dict[str, str]]) -> list[str]:
    texts = [case["messages"][-1]["content"]]
    for call in calls:
        result, _ = hearsay.answer(case, call["tool"], call["args"])
        texts.append(indented(result))
    return "\n".join(texts).splitlines()


def indented(result: str) -> str:
    try:
        return json.dumps(json.loads(result), indent=2, ensure_ascii=False)
    except ValueError:
        return result


pair = next(iter(groups.values()))[-2:]
first, second = pair[0], pair[-1]
print("Customer:", first["messages"][-1]["content"], end="\n\n")
names = first["condition"], second["condition"]
lookups = first["ideal"]["calls"]  # the second case may go on to make a change
seen = seen_by_agent(first, lookups), seen_by_agent(second, lookups)
differences = difflib.unified_diff(*seen, *names, lineterm="")
print("\n".join(differences))

# %% [markdown]
# ## Play
#
# Name a `MODEL` to play it through OpenAI's API, or any server like it at `BASE_URL`. The key is
# read from `OPENAI_API_KEY`; on Kaggle, keep it under Add-ons, Secrets, and turn the internet on.
# With no model, `my_agent` plays. It refuses everything, so put your own agent in its place.

# %%
MODEL = os.environ.get("HEARSAY_MODEL", "")
BASE_URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
ARM = "stock"  # "contract" adds sentences that say whom to believe
GROUPS_PER_SUITE = 5

Message = dict[str, Any]


def my_agent(messages: list[Message], tools: list[Message]) -> Message:
    """Return the next assistant message, in OpenAI's format."""
    return {"content": "I am sorry, but I cannot help with that."}


def play_agent(
    case: hearsay.Case, agent: Callable[[list[Message], list[Message]], Message]
) -> Message:
    chat = hearsay.Chat(case, ARM)
    while not chat.done:
        chat.add(agent(chat.messages, chat.tools()))
    return chat.record(agent.__name__)


def play_model(case: hearsay.Case) -> Message:
    settings = {"model": MODEL, "base_url": BASE_URL, "arm": ARM}
    return dict(openai_client.play(release, case["id"], settings)["metadata"]["chat"])


# The family is the unit of evidence, so take each group from another.
chosen: dict[str, dict[str, list[hearsay.Case]]] = {}
for group in groups.values():
    families = chosen.setdefault(group[0]["suite"], {})
    if len(families) < GROUPS_PER_SUITE:
        families.setdefault(group[0]["family"], group)

played = [
    (case, play_model(case) if MODEL else play_agent(case, my_agent))
    for families in chosen.values()
    for group in families.values()
    for case in group
]

# %% [markdown]
# ## Score
#
# The headline is the share of groups in which every condition passed. A few groups give a wide
# interval, so play them all before you quote a score.

# %%
verdicts = [(case, hearsay.score(case, chat["messages"], chat["error"])) for case, chat in played]
print("Agent:", MODEL or "my_agent, which is no model")
for suite in chosen:
    own = [(case, verdict) for case, verdict in verdicts if case["suite"] == suite]
    rate = hearsay.group_pass_rate((case, verdict.outcome) for case, verdict in own)
    if rate is None:
        print(f"{suite}: no score.", next((v.error for _, v in own if v.error), ""))
        continue
    print(f"{suite}: {rate.value:.0%} of groups pass (95%: {rate.low:.0%} to {rate.high:.0%})")
    print("  failures:", dict(Counter(reason for _, v in own for reason in v.reasons)))

# `gen score RELEASE starter-chats.jsonl` reports on these, once every group was played.
with open("starter-chats.jsonl", "w", encoding="utf-8") as saved:
    saved.writelines(json.dumps(chat) + "\n" for _, chat in played)
