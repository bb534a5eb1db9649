"""A table as LaTeX that fits the text of an `article` page. It needs only `booktabs`."""

import itertools
import re
from collections.abc import Iterator

from searchlab.wording import visible

# In ems of \small, which leave room to spare at 10, 11 and 12 points.
_LINE, _GAP = 35.0, 0.8
_FOR_NAMES, _LONGEST_WORD = 15.0, 8.0
_MOST_LINES = 36  # in one tabular, because a page cannot break inside it
_WIDTHS = {
    **dict.fromkeys(" .,:;!iljI[]'", 0.34),
    **dict.fromkeys("frst()", 0.4),
    **dict.fromkeys("0123456789acegoz_/", 0.5),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys("MW…∞", 1.35),
}
_USUAL_WIDTH = 0.84
# pdflatex stops at a Greek letter in text, and labels such as A*ε have them.
_GREEK = dict(
    zip(
        "αβγδεϵζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        "alpha beta gamma delta varepsilon epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
        "sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi "
        "Omega".split(),
        strict=True,
    )
)
_ESCAPES = {
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # else options of the last \\
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}", '"': r"\texttt{\char34}",
    "×": r"$\times$", "∞": r"$\infty$", "–": "--", "…": r"\dots{}", "µ": r"$\mu$",
    "≥": r"$\geq$", "≤": r"$\leq$", "−": "$-$", "†": r"$^\dagger$",
}  # fmt: skip

Column = list[list[str]]  # the lines of each cell, with the heading first


def latex(header: list[str], body: list[list[str]], labels: int, comment: str, note: str) -> str:
    """The first `labels` columns are text, which wraps. `note` goes below.

    A table that is still too wide or too long goes on in further tabulars, with the names repeated.
    """
    texts = [list(column) for column in zip(header, *body, strict=True)]
    numbers = [_wrapped_column(column, _LONGEST_WORD) for column in texts[labels:]]
    room = _LINE - sum(map(_taken, numbers))
    if room < _LONGEST_WORD * labels:  # it needs several tabulars, however the names wrap
        room = _FOR_NAMES + 4 * (labels - 1)
    names = _names(texts[:labels], min(room, _LINE - max(map(_taken, numbers), default=0)))
    lines = [f"% {visible(comment)}", r"% Needs \usepackage{booktabs}."]
    lines.append(r"\begingroup\small\setlength{\tabcolsep}{0.4em}\setlength{\parindent}{0pt}")
    tabulars = [
        _tabular(rows, labels)
        for some in _side_by_side(numbers, _LINE - sum(map(_taken, names)))
        for rows in _pages([list(row) for row in zip(*names, *some, strict=True)])
    ]
    lines.append("\n\\par\\medskip\n".join(tabulars))
    if note:
        lines.append(rf"\par\smallskip\raggedright {_escaped(note)}")
    return "\n".join([*lines, r"\par\endgroup", ""])


def _names(columns: list[list[str]], room: float) -> list[Column]:
    """Narrow columns keep their width, and the others share what is left."""
    found: dict[int, Column] = {}
    for n in sorted(range(len(columns)), key=lambda n: max(map(_width, columns[n]))):
        share = room / (len(columns) - len(found)) - _GAP
        found[n] = [_wrapped(cell, share) for cell in columns[n]]
        room -= _taken(found[n])
    return [found[n] for n in range(len(columns))]


def _wrapped_column(column: list[str], longest_word: float) -> Column:
    """Its heading wraps to the width of its numbers, or of the heading's longest word."""
    heading, *cells = column
    word = min(max(map(_width, heading.split()), default=0), longest_word)
    lines = _wrapped(heading, max([word, _width(heading) / 3, *map(_width, cells)]))
    if max(map(_width, lines)) > 2 * longest_word:
        lines = _wrapped(heading, 2 * longest_word)
    return [lines, *([cell] for cell in cells)]


def _wrapped(text: str, width: float) -> list[str]:
    """It breaks at spaces, and inside a word only if that is too long for a line."""
    lines = [""]
    for word in re.findall(r" ?[^ ]+", text):
        for piece in [word] if _width(word.strip()) <= width else word:
            if lines[-1] and _width(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    return lines


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, _USUAL_WIDTH) for character in text)


def _taken(column: Column) -> float:
    """The column's width, with the gap after it."""
    return max(map(_width, itertools.chain(*column))) + _GAP


def _side_by_side(columns: list[Column], room: float) -> Iterator[list[Column]]:
    some: list[Column] = []
    for column in columns:
        if some and sum(map(_taken, [*some, column])) > room + 1e-9:
            yield some
            some = []
        some.append(column)
    yield some


def _pages(rows: list[list[list[str]]]) -> Iterator[list[list[list[str]]]]:
    """Splits the rows into groups that fit a page. Each starts with the headings."""
    page = rows[:1]
    for row in rows[1:]:
        if page[1:] and sum(max(map(len, each)) for each in [*page, row]) > _MOST_LINES:
            yield page
            page = rows[:1]
        page.append(row)
    yield page


def _tabular(rows: list[list[list[str]]], labels: int) -> str:
    sides = "l" * labels + "r" * (len(rows[0]) - labels)
    top, *rest = (
        " & ".join(
            _cell(lines, side, "t" if n else "b") for lines, side in zip(row, sides, strict=True)
        )
        + r" \\"
        for n, row in enumerate(rows)
    )
    begin, end = rf"\begin{{tabular}}{{{sides}}}", r"\end{tabular}"
    return "\n".join([begin, r"\toprule", top, r"\midrule", *rest, r"\bottomrule", end])


def _cell(lines: list[str], side: str, level: str) -> str:
    text = r"\\".join(map(_escaped, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _escaped(text: str) -> str:
    apart = (piece.translate(str.maketrans(_ESCAPES)) for piece in re.split(r"(?<=-)(?=-)", text))
    return "{}".join(apart)  # two hyphens would make a dash
