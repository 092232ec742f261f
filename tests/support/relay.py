"""A stretch of network in front of PostgreSQL, which can fall silent or be slow to wake."""

import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

from sqlalchemy import make_url


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, database_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target = make_url(database_url)
        self.url = self.target.set(host="127.0.0.1", port=self.server_address[1]).render_as_string(
            hide_password=False
        )
        self.awake, self.called, self.swallowed = Event(), Event(), Event()
        self.awake.set()
        self.live = set()

    def silence_open_connections(self):
        """They stay open and take bytes, but pass none on. New connections work."""
        self.live.clear()


class _Handler(BaseRequestHandler):
    def handle(self):
        relay = self.server
        relay.called.set()
        relay.awake.wait()
        relay.live.add(self)
        with socket.create_connection((relay.target.host, relay.target.port)) as database:
            answers = Thread(target=self._pass_on, args=(database, self.request), daemon=True)
            answers.start()
            self._pass_on(self.request, database)
            with suppress(OSError):
                database.shutdown(socket.SHUT_RDWR)
            answers.join()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if self in self.server.live:
                    target.sendall(data)
                else:
                    self.server.swallowed.set()


@contextmanager
def relayed(database_url):
    with Relay(database_url) as relay:
        Thread(target=relay.serve_forever, args=(0.01,)).start()
        try:
            yield relay
        finally:
            relay.awake.set()
            relay.shutdown()
