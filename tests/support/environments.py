"""Virtual environments apart from the one that runs the tests."""

import subprocess
import sys


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def install_apart(folder, *requirements):
    """Install into a new environment there, and return the folder of its programs."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip("--python", folder / "bin/python", "install", "--no-compile", *requirements)
    return folder / "bin"
