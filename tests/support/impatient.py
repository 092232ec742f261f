"""The `highlow` command with shorter timeouts, so that a test need not wait out the real ones."""

import sys

from highlow import limits
from highlow.storage.engine import connections, threads

COMMAND = [sys.executable, __file__]
TIMEOUTS = connections.REQUEST_TIMEOUTS._replace(transaction=3)
COMMIT_SECONDS = 1
MAX_REQUEST_SECONDS = 3

if __name__ == "__main__":
    from highlow.cli.main import main

    connections.REQUEST_TIMEOUTS, threads.COMMIT_SECONDS = TIMEOUTS, COMMIT_SECONDS
    limits.MAX_REQUEST_SECONDS = MAX_REQUEST_SECONDS
    main()
