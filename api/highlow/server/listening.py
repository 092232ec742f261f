"""The sockets that a server listens on."""

import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from highlow.errors import CommandError
from highlow.limits import MAX_REQUEST_SECONDS

_FILE_LIMITS = (1 << 20, 10_240)  # Some versions of macOS allow only the second.


@contextmanager
def listen(host: str, port: int) -> Iterator[list[socket.socket]]:
    host = host.strip("[]")
    with ExitStack() as stack:
        if host == "::":
            # IPv4 gets its own socket. On a shared one, a proxy at 127.0.0.1 would appear as
            # ::ffff:127.0.0.1, and uvicorn would not trust its X-Forwarded-For.
            ipv4 = stack.enter_context(_bind("0.0.0.0", port))
            # With port 0, IPv4 chooses the port for both, because more of its ports are taken.
            yield [stack.enter_context(_bind(host, ipv4.getsockname()[1])), ipv4]
        else:
            yield [stack.enter_context(_bind(host, port))]


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    # Not every browser can open 0.0.0.0 or ::, which stand for all of this machine's addresses.
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def raise_file_limit() -> None:
    """Each connection takes a file descriptor, and a shell's usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        for limit in _FILE_LIMITS:
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            wanted = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # An invalid host name gives a TypeError.
        reason = str(error).partition(" (while")[0]
        raise CommandError(
            f"Cannot listen on {host!r}, port {port}: {reason}. Choose another --host or --port."
        ) from None
    # Nagle's algorithm would hold each response's body back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # This drops a client that stops reading its responses.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, MAX_REQUEST_SECONDS * 1000)
    return listener
