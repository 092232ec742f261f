"""Stopping on a signal, with one log line that names it.

Closing the terminal's window sends SIGHUP. It stops a server as SIGTERM does, except under `nohup`.
"""

import logging
import signal
import socket
import sys
from types import FrameType

import uvicorn
from uvicorn.supervisors import Multiprocess

logger = logging.getLogger("highlow")

_IS_UNDER_NOHUP = sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN


class SingleServer(uvicorn.Server):
    """The server of `--workers 1`, which has no supervisor."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._stop_signal: int | None = None
        if sys.platform != "win32" and not _IS_UNDER_NOHUP:
            signal.signal(signal.SIGHUP, self.handle_exit)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # A signal can arrive in the middle of another log line, so `shutdown` does the logging.
        self._stop_signal = sig
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._stop_signal:
            _log_stop(signal.Signals(self._stop_signal).name)
        await super().shutdown(sockets)


class Supervisor(Multiprocess):
    """Uvicorn's own supervisor logs SIGTERM and SIGINT, but restarts its workers on SIGHUP."""

    def __init__(self, config: uvicorn.Config, sockets: list[socket.socket]) -> None:
        super().__init__(config, sockets)
        if _IS_UNDER_NOHUP:
            ignore_hangup()  # The line above has installed a handler.

    def handle_hup(self) -> None:
        _log_stop("SIGHUP")
        self.should_exit.set()


def ignore_hangup() -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)


def _log_stop(signal_name: str) -> None:
    logger.info("Received %s, exiting.", signal_name)  # These are the supervisor's own words.
