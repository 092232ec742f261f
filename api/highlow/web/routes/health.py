"""For load balancers and uptime monitors."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from highlow.services import health
from highlow.web.dependencies import Context
from highlow.web.problems import problems

router = APIRouter(prefix="/health", tags=["health"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("", summary="Check the process", responses=problems(storage=False))
async def check_health() -> Health:
    """Answers whenever the process does, with or without its database."""
    return Health(status="ok")


@router.get("/ready", summary="Check the database", responses=problems())
async def check_ready(context: Context) -> Health:
    """Answers 200 only if a game can be stored and read."""
    await health.check_database(context)
    return Health(status="ok")
