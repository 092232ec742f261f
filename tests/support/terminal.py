"""`highlow play` in a pseudo-terminal or a pipe, and what may stand between it and a server."""

import io
import os
import signal
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx
import pexpect
import pytest

from highlow.cli.main import main
from tests.support.processes import HIGHLOW, run


class Terminal(pexpect.spawn):
    def __init__(self, *flags, **environment):
        super().__init__(
            HIGHLOW[0],
            [*HIGHLOW[1:], "play", *flags],
            env=os.environ | {"TERM": "xterm", "INPUTRC": os.devnull} | environment,
            encoding="utf-8",
            timeout=60,
            # A shell starts a background job with Ctrl-C ignored, and its children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.delaybeforesend = None
        self.screen = ""

    def hear(self, *texts):
        for text in texts:
            self.expect_exact(text)
            self.screen += self.before + text

    def answer(self, *texts, with_):
        self.hear(*texts)
        self.sendline(with_)

    def interrupt(self):
        """Python misses a Ctrl-C that comes between its prompt and its wait for a key."""
        self.sendintr()
        if self.expect(["(?=Stopped)", pexpect.TIMEOUT], timeout=10):
            self.sendintr()
            self.expect("(?=Stopped)")
        self.screen += self.before

    def end(self):
        """The exit status."""
        self.expect(pexpect.EOF)
        self.screen += self.before
        assert "Traceback" not in self.screen
        return self.wait()


def piped(*flags, typed="", env=None):
    """The output of a run that goes well."""
    status, output = _run_here(flags, typed, env)
    assert not status, (status, output)
    return output


def failure(*flags, typed="1\n70\n", env=None):
    """The one line with which a run fails."""
    line, output = _run_here(flags, typed, env)
    assert isinstance(line, str), (line, output)
    assert len(line.splitlines()) == 1, line
    return line


def _run_here(flags, typed, env):
    """Run in this process, which is far quicker. Returns what `sys.exit` got, and the output."""
    output, errors = io.StringIO(), io.StringIO()
    streams = {"stdin": io.StringIO(typed), "stdout": output, "stderr": errors}
    with (
        patch.dict(os.environ, env or {}),
        patch.multiple(sys, argv=["highlow", "play", *flags], **streams),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    assert not errors.getvalue()
    return ending.value.code, output.getvalue()


def piped_locally(*flags, typed="", **options):
    """Like `piped`, but in a process of its own, since the local server sets up logging."""
    result = run("play", *flags, input=typed, **options)
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


@contextmanager
def proxy_to(api, intercept=lambda _request, _forward: None, tls=None):
    """A proxy to `api`, whose address and requests it gives.

    `intercept` may return a response of its own, or `False` to hang up with none.
    """
    requests = []

    def forward(request, prefix=""):
        path = urlsplit(request.path)._replace(scheme="", netloc="").geturl().removeprefix(prefix)
        return upstream.request(
            request.command, path, content=request.body, headers=request.headers.items()
        )

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            if (response := intercept(self, forward)) is None:
                response = forward(self)
            if response is not False:
                self.send_response_only(response.status_code)
                for header in response.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(response.content)

    for method in ("GET", "POST", "PATCH", "DELETE"):
        setattr(Handler, f"do_{method}", Handler.respond)

    with (
        httpx.Client(base_url=api.url, trust_env=False, timeout=60) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
