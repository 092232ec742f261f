"""For load balancers and uptime monitors."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from highlow.errors import StorageUnavailable
from highlow.services import health
from highlow.web.dependencies import AppContext
from highlow.web.http import CookielessRoute, only_problems

router = APIRouter(prefix="/health", tags=["health"], route_class=CookielessRoute)


class Health(BaseModel):
    status: Literal["ok"]


@router.get("", summary="Check the process", responses=only_problems())
async def check_health() -> Health:
    """A liveness check: it returns 200 while the process runs, even if its database is down."""
    return Health(status="ok")


@router.get("/ready", summary="Check the database", responses=only_problems(StorageUnavailable))
async def check_ready(context: AppContext) -> Health:
    """A readiness check: it returns 200 only if a game can be stored and read."""
    await health.check_storage(context)
    return Health(status="ok")
