"""Serve a rival as `highlow serve` serves Highlow: python -m benchmarks.rivals NAME"""

import os
import sys
from importlib import import_module

import uvicorn

from highlow.server.serve import UVICORN_OPTIONS, tune_garbage_collector

app = import_module(f"benchmarks.rivals.{sys.argv[1]}").create_app()
tune_garbage_collector()
uvicorn.run(app, port=int(os.environ["HIGHLOW_PORT"]), timeout_keep_alive=75, **UVICORN_OPTIONS)
