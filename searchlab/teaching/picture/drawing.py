"""From a traced search to a file: timeline → scene → page, or timeline → scene → sheet → SVG or PNG."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from pathlib import Path

from searchlab.problems.problem import Problem
from searchlab.solving.result import Result
from searchlab.teaching.picture import destination, titles
from searchlab.teaching.picture.cards import Cards
from searchlab.teaching.picture.map import map_stage
from searchlab.teaching.picture.page import as_html
from searchlab.teaching.picture.scene import Scene, panels
from searchlab.teaching.picture.still import last_frame
from searchlab.teaching.picture.svg import as_svg
from searchlab.teaching.picture.tree import tree_stage
from searchlab.teaching.trace.map_frames import MapFrames
from searchlab.teaching.trace.timeline import Timeline
from searchlab.wording import visible


@dataclass(repr=False)
class Picture:
    """A traced search, ready to be drawn. A notebook displays it as the stepper."""

    result: Result
    problem: Problem
    timeline: Timeline
    map_frames: MapFrames | None

    def write(self, file: object) -> Path:
        """In the format that the file's name asks for."""
        path = destination.checked(file)
        if (suffix := path.suffix.lower()) == ".html":
            content = as_html(self._scene(_printable))
        elif suffix == ".svg":
            content = as_svg(last_frame(self._scene(_printable)))
        else:
            from searchlab.teaching.picture.png import as_png, drawable

            content = as_png(last_frame(self._scene(lambda text: drawable(_printable(text)))))
        destination.write(path, content)
        return path

    def __repr__(self) -> str:
        return f"<Picture of {titles.title(self.result)}: display it in a notebook, or name a file>"

    def _repr_html_(self) -> str:
        """A frame of its own keeps its script, its styles and its keys apart from all others."""
        scene = self._scene(_printable)
        return (
            f'<iframe title="{escape(scene.title)}" sandbox="allow-scripts" '
            'style="width:100%;height:680px;box-sizing:border-box;border:1px solid #d5dce6" '
            f'srcdoc="{escape(as_html(scene).decode())}"></iframe>'
        )

    def _scene(self, spell: Callable[[str], str]) -> Scene:
        timeline, map_frames = self.timeline, self.map_frames
        cards = Cards(self.problem, timeline.nodes, spell)
        stage = map_stage(timeline, map_frames) if map_frames else tree_stage(timeline, cards)
        title, subject, summary = (
            spell(words(self.result)) for words in (titles.title, titles.settings, titles.summary)
        )
        return Scene(title, subject, summary, stage, list(panels(timeline, cards)))


def _printable(text: str) -> str:
    return visible(text, kept="\n")
