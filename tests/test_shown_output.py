"""On these pages, each `text` block is a part of what the block before it really prints."""

import re
import shlex

import pytest
from conftest import ROOT


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("page", ["tutorial-course", "grading"])
def test_the_output_is_real(page, cli, write, here, capsys):
    source, printed, wrong = (ROOT / f"docs/{page}.md").read_text(), "", []
    for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", source, re.S | re.M):
        if named := re.match(r"# ([\w/]+\.\w+)\n", text):
            write(named[1], text[named.end() :])
        elif kind == "python":
            exec(text, {})
            printed = capsys.readouterr().out
        elif kind == "sh":
            printed = cli(*shlex.split(text, comments=True)[1:])[1]
        else:
            real = iter(squeezed(printed))  # so the lines must come in their order
            if not all(line in real for line in squeezed(text)):
                wrong.append(f"The page shows:\n{text}but the output is:\n{printed}")
    assert not wrong, "\n".join(wrong)
    for picture in re.findall(r'<img src="images/(.*?)"', source):  # a command there draws it
        assert (here / picture).exists() and (ROOT / "docs/images" / picture).exists()
