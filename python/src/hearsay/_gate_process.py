"""A running `gen gate`, which answers each line with one line."""

import contextlib
import queue
import subprocess
import tempfile
import threading
from typing import IO


class GateError(Exception):
    """The gate could not start, or could not go on with a stream."""


class GateProcess:
    """A thread talks to the process, so that writes time out as reads do."""

    def __init__(self, command: list[str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        try:
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
            )
        except OSError as error:
            self._errors.close()
            fix = "run `go install ./cmd/gen` and put it on the PATH, or give its path as gen="
            raise GateError(f"{error}; {fix}") from None
        # In both queues, an empty line means that the process is done.
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(
            target=self._relay, args=(self._child.stdin, self._child.stdout), daemon=True
        ).start()

    def _relay(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin, stdout:
            for line in iter(self._requests.get, b""):
                stdin.write(line)
                stdin.flush()
                self._answers.put(stdout.readline())
        self._answers.put(b"")

    def exchange(self, line: bytes, timeout: float) -> bytes:
        self._requests.put(line)
        try:
            answer = self._answers.get(timeout=timeout)
        except queue.Empty:
            raise GateError(f"it gave no answer in {timeout} seconds") from None
        if not answer:
            self._errors.seek(0)
            printed = self._errors.read().decode(errors="replace").strip()
            raise GateError(printed[-2000:] or "it stopped")
        return answer

    def stop(self) -> None:
        self._requests.put(b"")
        self._child.kill()
        self._child.wait()
        self._errors.close()
