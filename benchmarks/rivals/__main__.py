"""Serve a rival as `highlow serve` serves Highlow: python -m benchmarks.rivals NAME"""

import os
import sys

import uvicorn

from highlow.cli.serve import UVICORN_OPTIONS

uvicorn.run(
    f"benchmarks.rivals.{sys.argv[1]}:create_app",
    factory=True,
    port=int(os.environ["HIGHLOW_PORT"]),
    **UVICORN_OPTIONS,
)
