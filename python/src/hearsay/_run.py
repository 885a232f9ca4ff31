"""Plays a release against an agent that is a Python function, through `gen run`."""

import asyncio
import collections
import contextlib
import contextvars
import dataclasses
import http.client
import inspect
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ._cases import load_cases
from ._stand_in import StandIns, ToolError

# The address of the tools of the chat that is being answered.
_tools_url: contextvars.ContextVar[str | None] = contextvars.ContextVar("tools_url", default=None)
_CHAT_ID = re.compile(r"id$|session|thread|conversation")


@dataclasses.dataclass(frozen=True)
class Run:
    """A finished run, in the folder `path`."""

    path: Path
    gen: str = "gen"

    def review(self, reader: str, *flags: str) -> None:
        """Have a model read the chats, as `gen review --reader` does."""
        try:
            _check([self.gen, "review", str(self.path), "--reader", reader, *flags])
        except RuntimeError as error:
            kept = f"The chats are kept, so `gen review {self.path}` can try another reader."
            raise RuntimeError(f"{error}{kept}") from None

    def require(self, first: str, *more: str) -> None:
        """Raise AssertionError, with the report, unless `gen report` finds each requirement met."""
        __tracebackhide__ = True  # pytest then shows the report, and not this code
        flags = [f"--require={requirement}" for requirement in (first, *more)]
        done = subprocess.run(
            [self.gen, "report", str(self.path), *flags], capture_output=True, encoding="utf-8"
        )
        if done.returncode == 3:
            raise AssertionError(done.stdout + done.stderr)
        if done.returncode:
            raise RuntimeError(done.stdout + done.stderr)


def run(
    release: str | os.PathLike[str],
    answer: Callable[..., Any],
    tools: Iterable[Any],
    *,
    out: str | os.PathLike[str],
    concurrency: int = 8,
    flags: Iterable[str] = (),
    gen: str | os.PathLike[str] = "gen",
) -> Run:
    """Play the release against an agent, with stand-ins for all of its tools.

    `answer` returns or yields the reply to one message of the customer, and may be async. It is
    passed, by its parameters' names: `messages`, the chat so far in OpenAI's format;
    `instructions`, to append to its prompt; the chat's id, for a name such as `session` or
    `thread_id`; and the customer's words, for any other.

    `tools` is the agent's whole list, as functions or a framework's tool objects. ToolError is
    raised before anything is played if it is not the release's list, or one cannot be stood in for.

    `flags` are further flags of `gen run`. Give any path among them in full. Reports give the
    agent the function's name.
    """
    program = shutil.which(gen)
    if not program:
        raise FileNotFoundError(f"cannot find {gen}; put it on the PATH, or pass gen=")
    program, release, out = os.path.abspath(program), Path(release).resolve(), Path(out).resolve()
    schemas = {
        tool["function"]["name"]: tool["function"].get("parameters") or {}
        for text in {case["tools"] for case in load_cases(release)}
        for tool in json.loads(text)
    }
    agent = _Agent(answer, shared=concurrency == 1)
    with (
        StandIns(tools, schemas, agent.call_tool),
        agent.serving() as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        # The file's name is the agent's in the report. Its address is in a variable so that
        # the run stores neither the port, which changes, nor the token.
        name = re.sub(r"\W", "", getattr(answer, "__name__", "agent"))
        Path(folder, name).write_text(agent.service_file(), encoding="utf-8")
        command = [program, "run", str(release), f"--agent={name}", f"--out={out}"]
        try:
            _check([*command, f"--concurrency={concurrency}", *flags], folder, HEARSAY_AGENT=url)
        finally:
            if agent.refusal:
                raise agent.refusal
    if not agent.was_asked:
        raise FileExistsError(f"{out} holds a finished run, perhaps of older code; give a new out")
    return Run(out, program)


def _check(command: list[str], cwd: str | None = None, **env: str) -> None:
    """Run gen with its progress shown, and raise its last words if it fails."""
    last: collections.deque[str] = collections.deque(maxlen=10)
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=os.environ | env,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        for line in process.stderr or ():
            sys.stderr.write(line)
            last.append(line)
    if status := process.returncode:
        raise RuntimeError(f"gen {command[1]} ended with status {status}:\n{''.join(last)}")


class _Agent:
    """Serves the user's function to `gen run`, and sends its tools' calls back."""

    def __init__(self, answer: Callable[..., Any], shared: bool) -> None:
        self._answer = answer
        self._parameters = _parameters_of(answer)
        self._shared = shared
        self._loop = asyncio.new_event_loop()  # one for all chats, as clients are bound to theirs
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._tools_address = f"127.0.0.1:{free.getsockname()[1]}"
        self.was_asked = False
        self.refusal: ToolError | None = None

    def service_file(self) -> str:
        # Hearsay goes by what is sent to know what the agent can be asked.
        request = {value: f"{{{value}}}" for value in ("tools_url", *self._parameters.values())}
        return (
            f"url = '${{HEARSAY_AGENT}}'\nrequest = '{json.dumps(request)}'\nreply = 'text'\n"
            f"tools = {{listen = '{self._tools_address}', shared = {json.dumps(self._shared)}}}\n"
        )

    def call_tool(self, name: str, arguments: dict[str, Any]) -> str:
        # Without the chat's context, a call goes to the address that has no id. Unless chats are
        # played one at a time, Hearsay then marks the run as not to be trusted.
        url = _tools_url.get() or f"http://{self._tools_address}/tools"
        path = f"{urllib.parse.urlsplit(url).path}/{urllib.parse.quote(name)}"
        with contextlib.closing(http.client.HTTPConnection(self._tools_address, timeout=60)) as to:
            to.request("POST", path, json.dumps(arguments), {"Content-Type": "application/json"})
            response = to.getresponse()
            text = response.read().decode()
        if response.status == 200:
            return text
        if _tools_url.get() is None and not self._shared:
            self.refusal = ToolError(
                f"{name} was called from a thread that does not know its chat; start the thread "
                "with contextvars.copy_context().run, or pass concurrency=1"
            )
        raise self.refusal or ToolError(f"{name} was refused: {text.strip()}")

    def reply(self, request: dict[str, Any]) -> str:
        self.was_asked = True
        _tools_url.set(request["tools_url"])
        reply = self._answer(**{name: request[value] for name, value in self._parameters.items()})
        if inspect.isawaitable(reply) or inspect.isasyncgen(reply):
            reply = asyncio.run_coroutine_threadsafe(_awaited(reply), self._loop).result()
        if isinstance(reply, Iterator):
            reply = "".join(reply)
        if not isinstance(reply, str):
            raise TypeError(f"the agent answered with a {type(reply).__name__}, and not with text")
        return reply

    @contextlib.contextmanager
    def serving(self) -> Iterator[str]:
        agent, token = self, "/" + secrets.token_hex(16)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                if self.path != token:
                    return self.send_error(404)
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                try:
                    status, body = 200, {"text": agent.reply(request)}
                except Exception as error:
                    # An exception's text may hold anything, so only its type is stored.
                    traceback.print_exc()
                    status = 422 if isinstance(error, ToolError | TypeError) else 500
                    body = {"error": f"the agent raised {type(error).__name__}"}
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, format: str, *args: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = socket.SOMAXCONN

        with Server(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            threading.Thread(target=self._run_loop, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}{token}"
            finally:
                server.shutdown()
                self._loop.call_soon_threadsafe(self._loop.stop)

    def _run_loop(self) -> None:
        with contextlib.closing(self._loop):
            self._loop.run_forever()


async def _awaited(reply: Any) -> Any:
    if inspect.isawaitable(reply):
        return await reply
    return "".join([part async for part in reply])


def _parameters_of(answer: Callable[..., Any]) -> dict[str, str]:
    """Map each parameter that the function needs to the placeholder that it is given."""
    parameters = {}
    for name, parameter in inspect.signature(answer).parameters.items():
        if name in ("messages", "instructions"):
            parameters[name] = name
        elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        elif parameter.default is parameter.empty:
            parameters[name] = "conversation_id" if _CHAT_ID.search(name) else "message"
        elif _CHAT_ID.search(name) and "conversation_id" not in parameters.values():
            parameters[name] = "conversation_id"
    given = list(parameters.values())
    has_history = "messages" in given or {"message", "conversation_id"} <= set(given)
    if not has_history or len(given) != len(set(given)):
        raise TypeError(
            "the agent has to keep a chat's history, and its parameters have to be plain: give a "
            "function such as answer(session_id, text) or answer(messages)"
        )
    return parameters
