import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serve(respond, port=0):
    """Serve respond(path, body) -> (status, bytes or JSON, *headers) on loopback; yield the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get("User-Agent", "").startswith(
                "Python-urllib"
            ):  # as some gateways do
                return self.send_error(403)
            status, reply, *headers = respond(self.path, body)
            binary = isinstance(reply, bytes)
            reply = reply if binary else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/zip" if binary else "application/json")
            self.send_header("Content-Length", str(len(reply)))
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply)

        do_PUT = do_POST

        def log_message(self, *_):
            pass

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
