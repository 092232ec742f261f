"""The code in the docs, to be run."""

import re

from tests.support.api import ROOT


def code_blocks(page, language):
    text = (ROOT / page).read_text()
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no {language} block"
    return blocks


def example(page, language, api, containing=""):
    """The one block that holds this text, aimed at this server."""
    (block,) = [block for block in code_blocks(page, language) if containing in block]
    return block.replace("localhost:8000", api.url.removeprefix("http://"))
