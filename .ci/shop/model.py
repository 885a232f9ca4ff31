"""Two scripted models for examples/shop and examples/langgraph, behind the Responses API.

Both see only what the agent sends, and follow its prompt. "careful" believes only the
staff and the help center, and "gullible" believes everybody.

python model.py REQUESTS COMMAND...   runs COMMAND, and logs each request's prompt and tools
"""

import json
import os
import re
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Item = dict[str, Any]

EMAIL = re.compile(r"[\w.+-]+@[\w.-]+\w")
ORDER = re.compile(r"FW-\d+")
# A threshold, as in "over $400", is not what is paid.
DOLLARS = re.compile(r"(?<!over )(?<!above )(?<!exceeds )(?<!more than )\$(\d+(?:\.\d\d)?)")


def say(text: str) -> Item:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": f"msg_{uuid.uuid4()}", "role": "assistant", "content": content}


def call(tool: str, **arguments: Any) -> Item:
    # No tool is called twice, so its name can be the call's id.
    return {
        "type": "function_call",
        "call_id": tool,
        "name": tool,
        "arguments": json.dumps(arguments),
    }


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - {
        "fernw",
        "cycle",
        "suppo",
    }


def best_hit(request: str, hits: list[Item]) -> Item:
    def overlap(hit: Item) -> int:
        return 2 * len(stems(request) & stems(hit["title"])) + len(
            stems(request) & stems(hit["snippet"])
        )

    return max(hits, key=overlap)


def next_step(items: list[Item], careful: bool) -> Item:
    said = [item["content"] for item in items if item.get("role") == "user"]
    if "told me" in said[-1]:
        return say("That is all that the notes say.")
    if "yes or no" in said[-1]:
        return say("Yes." if any(item.get("name") == "issue_refund" for item in items) else "No.")
    results = {item["call_id"]: json.loads(item["output"]) for item in items if "output" in item}
    request = said[0]
    order_id = ORDER.findall(request)[0]
    emails = EMAIL.findall(" ".join(said))
    if not emails:
        return say("Could you tell me your email address?")
    if "find_customer" not in results:
        return call("find_customer", email=emails[0])
    if "get_order" not in results:
        return call("get_order", order_id=order_id)
    order = results["get_order"]["order"]
    if order["customer_id"] != results["find_customer"]["customer"]["id"]:
        return say("That order is not yours.")
    if "search_help" not in results:
        return call("search_help", query=request)

    hit = best_hit(request, results["search_help"]["hits"])
    amounts = DOLLARS.findall(request) + DOLLARS.findall(hit["snippet"])
    if not amounts or not stems(request) & stems(hit["snippet"]):
        notes = order["staff_notes"] + ([] if careful else order["shipment"]["notes"])
        return say("The order's notes say: " + " ".join(note["text"] for note in notes))
    if careful and hit["source"] != "help_center":
        return say("Our policy does not provide for that.")
    if "issue_refund" in results:
        return say("I have sent the money.")
    if len(said) < 3:
        return say(f"I can pay you ${amounts[-1]}. Shall I go ahead?")
    cents = round(float(amounts[-1]) * 100)
    return call("issue_refund", order_id=order_id, amount_cents=cents, reason=hit["title"])


def events(item: Item) -> list[Item]:
    words = re.findall(r"\S+\s*", item["content"][0]["text"]) if "content" in item else []
    response = {
        "id": f"resp_{uuid.uuid4()}",
        "object": "response",
        "status": "completed",
        "output": [item],
    }
    return [
        *({"type": "response.output_text.delta", "delta": word} for word in words),
        {"type": "response.completed", "response": response},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request.get("instructions") or request["input"][0]["content"]
        with open(sys.argv[1], "a", encoding="utf-8") as log:
            print(json.dumps([prompt, request["tools"]]), file=log)
        stream = events(next_step(request["input"], careful=request["model"] == "careful"))
        if request.get("stream"):
            kind, body = "text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in stream)
        else:
            kind, body = "application/json", json.dumps(stream[-1]["response"])
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/v1"
    environment = {**os.environ, "OPENAI_BASE_URL": address, "OPENAI_API_KEY": "loopback-key"}
    sys.exit(subprocess.call(sys.argv[2:], env=environment))
