"""HTTP by hand, for what no client library would send."""

import socket

GUESS = b'{"guess": 5}'


def connect(api):
    return socket.create_connection(("127.0.0.1", api.base_url.port), timeout=60)


def guess_headers(game, *more):
    lines = [f"POST /games/{game['id']}/guesses HTTP/1.1", "Host: x", "Content-Length: 12", *more]
    return "".join(f"{line}\r\n" for line in (*lines, "")).encode()


def read_to_end(connection):
    """All that comes until the server closes the connection."""
    return b"".join(iter(lambda: connection.recv(65536), b""))
