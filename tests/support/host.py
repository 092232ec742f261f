"""Another program with Highlow mounted in it. It takes the arguments of `highlow serve`."""

import socket
import sys

import uvicorn
from fastapi import FastAPI

from highlow import Settings, create_app


def main():
    host = FastAPI()
    host.mount("/", create_app(Settings(database_url=sys.argv[-1])))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"\nDocs http://127.0.0.1:{listener.getsockname()[1]}/docs", flush=True)
        uvicorn.Server(uvicorn.Config(host, access_log=False)).run([listener])
