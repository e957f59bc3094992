"""A server between kubectl and the API server, through which a test sees and disturbs requests."""

import contextlib
import http.server
import json
import os
import signal
import threading
from dataclasses import dataclass

from support import dump, wrap_kubectl

PREFIX = "/clusters/test"  # As behind Rancher, the server's URL has a path.
HANG_UP = (0, b"")


@dataclass
class Call:
    method: str
    path: str
    body: bytes
    user: str = "client"

    @property
    def is_write(self):
        return self.method != "GET" and "dryRun=" not in self.path

    @property
    def is_watch(self):
        return "watch=true" in self.path


def status(code, reason):
    return code, {"kind": "Status", "status": "Failure", "code": code, "reason": reason,
                  "message": reason}


class Relay:
    """`before` may answer a call itself, with a code and a body. `after` runs once the API server
    has carried one out, and before the client hears of that."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.calls = cluster, folder, []
        self.before = self.after = lambda call: None
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler, False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self._server.relay = self
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        (folder / "kubeconfig").write_text(dump([{
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": f"http://127.0.0.1:{self._server.server_port}{PREFIX}"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test"}}]}]))
        self.env = {**wrap_kubectl(folder, f"echo $PPID >{folder}/pid"),
                    "KUBECONFIG": folder / "kubeconfig"}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def kill_the_run(self):
        with contextlib.suppress(ProcessLookupError):
            os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)

    def killing_after(self, step):
        """An environment in which a run is killed once it has made this many writes."""
        writes = []

        def count(call):
            writes.extend([call] * call.is_write)
            if len(writes) >= step:
                self.kill_the_run()
        self.after = count
        return self.env

    def printing(self, text):
        """An environment in which a task's log is `text`. The stand-in node has no logs to give."""
        self.before = lambda call: (200, text.encode()) if "/log?" in call.path else None
        return self.env


class Handler(http.server.BaseHTTPRequestHandler):
    def serve(self):
        relay = self.server.relay
        if not self.path.startswith(PREFIX):
            return self.send_error(404)
        call = Call(self.command, self.path.removeprefix(PREFIX),
                    self.rfile.read(int(self.headers.get("Content-Length", 0))))
        relay.calls.append(call)
        with contextlib.suppress(OSError):
            answer = relay.before(call)
            if answer is None:
                self.forward(relay, call)
            elif answer != HANG_UP:
                code, body = answer
                self.begin(code)
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def forward(self, relay, call):
        with contextlib.closing(relay.cluster.connect()) as connection:
            connection.request(call.method, call.path, call.body, {
                "Authorization": f"Bearer {relay.cluster.tokens[call.user]}",
                "Content-Type": self.headers.get("Content-Type", "")})
            response = connection.getresponse()
            relay.after(call)
            self.begin(response.status)
            while chunk := response.read1():
                self.wfile.write(chunk)

    def begin(self, code):
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.end_headers()

    def log_message(self, *_):
        pass
