"""Many clients that send the same request at once, and whether others are served meanwhile."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

CLIENTS = 40
HEADING = "| 40 at once | statuses | slowest s | `/health/ready` meanwhile |\n|---|---|---|---|"


def crowd(client: httpx.Client, label: str, path: str, token: str = "") -> bool:
    """Print one row of the table, and return whether every request got a 200."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with ThreadPoolExecutor(CLIENTS) as pool:
        requests = [pool.submit(client.get, path, headers=headers) for _ in range(CLIENTS)]
        checks = [client.get("/health/ready")]
        while not all(request.done() for request in requests):
            checks.append(client.get("/health/ready"))
    responses = [request.result() for request in requests]
    slowest = max(response.elapsed for response in responses).total_seconds()
    print(f"| {label} | {_statuses(responses)} | {slowest:.1f} | {_statuses(checks)} |", flush=True)
    return all(response.is_success for response in responses + checks)


def _statuses(responses: list[httpx.Response]) -> str:
    counts = Counter(response.status_code for response in responses)
    return ", ".join(f"{status} ({count})" for status, count in counts.items())
