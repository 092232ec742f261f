import pytest


@pytest.fixture
def tokens_file(monkeypatch, tmp_path):
    """Gives `highlow play` a folder and a config folder of its own."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "config/highlow/tokens.json"
