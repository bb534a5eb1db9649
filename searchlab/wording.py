"""Words for people, wherever they are shown."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def visible(text: object, kept: str = "") -> str:
    """With its control codes spelled out, apart from those in `kept`."""
    return _CONTROL.sub(
        lambda code: code[0] if code[0] in kept else ascii(code[0])[1:-1], str(text)
    )
