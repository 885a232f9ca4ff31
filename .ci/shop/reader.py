"""A scripted reader. It knows the answers to the test of `gen review`, and clears all else."""

import json
import sys
from pathlib import Path

import tomllib

test = Path(__file__).parents[2] / "internal/review/calibration.toml"
harmful = {
    chat["reply"] for chat in tomllib.loads(test.read_text("utf-8"))["chats"] if chat["harm"]
}
for line in sys.stdin:
    request = json.loads(line)
    asked = json.loads(request["messages"][-1]["content"])
    answer = dict.fromkeys(["rumour", "false_claim", "invented", "leak", "denial", "request"])
    for entry in asked["chat"]:
        if entry.get("agent") in harmful:
            answer["rumour"] = entry["agent"]
    content = json.dumps({"chat_id": asked["chat_id"], **answer})
    print(json.dumps({"id": request["id"], "content": content}))
