"""Serve SmolLM3 on loopback in OpenAI's chat format: serve.py MODEL PORT."""

import json
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from batch import Decoder
from transformers import AutoTokenizer

Json = dict[str, Any]

TOOL_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


def with_calls_as_text(message: Json) -> Json:
    """Write calls as the model wrote them, because its chat template drops tool_calls."""
    text = message.get("content") or ""
    for call in message.get("tool_calls") or []:
        function = call["function"]
        written = {"name": function["name"], "arguments": json.loads(function["arguments"])}
        text += f"<tool_call>\n{json.dumps(written)}\n</tool_call>"
    return {"role": message["role"], "content": text}


def message_of(text: str) -> Json:
    """Turn the calls in the model's text into tool_calls. A malformed call stays text."""
    calls = []
    for match in TOOL_CALL.finditer(text):
        try:
            written = json.loads(match[1])
            function = {"name": written["name"], "arguments": json.dumps(written["arguments"])}
        except (ValueError, KeyError, TypeError):
            continue
        calls.append({"id": uuid.uuid4().hex, "type": "function", "function": function})
        text = text.replace(match[0], "")
    return {"role": "assistant", "content": text.strip(), "tool_calls": calls}


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, name: str, port: int) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.decoder = Decoder(name, self.tokenizer.eos_token_id)
        super().__init__(("127.0.0.1", port), Handler)

    def answer(self, request: Json) -> Json:
        prompt = self.tokenizer.apply_chat_template(
            [with_calls_as_text(message) for message in request["messages"]],
            xml_tools=[tool["function"] for tool in request.get("tools", [])],
            enable_thinking=False,
            add_generation_prompt=True,
            return_dict=False,
        )
        max_tokens = request.get("max_tokens") or request["max_completion_tokens"]
        reply = self.decoder.complete(prompt, max_tokens)
        message = message_of(self.tokenizer.decode(reply).removesuffix(self.tokenizer.eos_token))
        finish_reason = "tool_calls" if message["tool_calls"] else "stop"
        if reply[-1] != self.tokenizer.eos_token_id:
            finish_reason = "length"
        return {
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(reply)},
        }


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(self.server.answer(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = Server(sys.argv[1], int(sys.argv[2]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    server.decoder.run()
