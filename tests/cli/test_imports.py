import subprocess
import sys

import pytest

FRAMEWORKS = {"fastapi", "sqlalchemy", "alembic", "pydantic"}


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return {line.split()[-1] for line in report.splitlines()}


@pytest.mark.parametrize(
    "arguments", [["-m", "highlow", "--help"], ["-c", "import highlow.rules.review"]]
)
def test_help_and_the_rules_load_no_framework(arguments):
    loaded = modules_loaded_by(*arguments)
    assert "highlow.errors" in loaded
    assert loaded & FRAMEWORKS == set()


def test_migrations_load_rich_only_to_draw_a_bar(tmp_path, monkeypatch):
    monkeypatch.setenv("HIGHLOW_DATABASE_URL", f"sqlite:///{tmp_path}/highlow.db")
    loaded = modules_loaded_by("-m", "highlow", "migrate")
    assert "highlow.progress" in loaded
    assert "rich" not in loaded
