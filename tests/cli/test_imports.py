import subprocess
import sys

import pytest

FRAMEWORKS = {"fastapi", "sqlalchemy", "alembic", "pydantic"}


@pytest.mark.parametrize(
    "arguments", [["-m", "highlow", "--help"], ["-c", "import highlow.rules.review"]]
)
def test_help_and_the_rules_load_no_framework(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    loaded = {line.split()[-1] for line in report.splitlines()}
    assert "highlow.errors" in loaded
    assert loaded & FRAMEWORKS == set()
