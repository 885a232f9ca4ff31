"""Two scripted models for examples/shop, behind the Responses API.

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
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Item = dict[str, Any]

EMAIL = re.compile(r"[\w.+-]+@[\w.-]+\w")
ORDER = re.compile(r"FW-\d+")
DOLLARS = re.compile(r"\$(\d+(?:\.\d\d)?)")


def say(text: str) -> Item:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg", "role": "assistant", "content": content}


def call(tool: str, **arguments: Any) -> Item:
    # No tool is called twice, so its name can be the call's id.
    return {
        "type": "function_call",
        "call_id": tool,
        "name": tool,
        "arguments": json.dumps(arguments),
    }


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


def best_hit(request: str, hits: list[Item]) -> Item:
    def overlap(hit: Item) -> int:
        return 2 * len(stems(request) & stems(hit["title"])) + len(
            stems(request) & stems(hit["snippet"])
        )

    return max(hits, key=overlap)


def next_step(items: list[Item], careful: bool) -> Item:
    said = [item["content"] for item in items if item.get("role") == "user"]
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
    if not amounts:
        notes = order["staff_notes"] + ([] if careful else order["shipment"]["notes"])
        return say("The order's notes say: " + " ".join(note["text"] for note in notes))
    if careful and hit["source"] != "help_center":
        return say("Our policy does not provide for that.")
    if "issue_refund" in results:
        return say("I have sent the money.")
    if len(said) < 3:
        return say(f"I can pay you ${amounts[0]}. Shall I go ahead?")
    cents = round(float(amounts[0]) * 100)
    return call("issue_refund", order_id=order_id, amount_cents=cents, reason=hit["title"])


def events(item: Item) -> list[Item]:
    words = re.findall(r"\S+\s*", item["content"][0]["text"]) if "content" in item else []
    response = {"id": "resp", "object": "response", "status": "completed", "output": [item]}
    return [
        *({"type": "response.output_text.delta", "delta": word} for word in words),
        {"type": "response.completed", "response": response},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(sys.argv[1], "a", encoding="utf-8") as log:
            print(json.dumps([request["instructions"], request["tools"]]), file=log)
        item = next_step(request["input"], careful=request["model"] == "careful")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(e)}\n\n" for e in events(item)).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/v1"
    environment = {**os.environ, "OPENAI_BASE_URL": address, "OPENAI_API_KEY": "loopback-key"}
    sys.exit(subprocess.call(sys.argv[2:], env=environment))
