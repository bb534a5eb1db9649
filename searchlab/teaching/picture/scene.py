"""Everything that a picture shows, frame by frame. The page and the stills only put it on view."""

from collections.abc import Iterator
from typing import NamedTuple

from searchlab.teaching.picture.cards import Cards
from searchlab.teaching.picture.shapes import Drawing, Sprite
from searchlab.teaching.trace.map_frames import MapFrames
from searchlab.teaching.trace.timeline import Mark, Timeline

Key = tuple[int, int]  # a layer, and a number within it
Area = tuple[float, float, float, float]  # x, y, width, height


class View(NamedTuple):
    """The tree or the map in one frame."""

    changes: dict[Key, Sprite | None]
    size: tuple[float, float]
    extent: Area  # the part that is in use so far
    focus: Area  # what to keep in sight if that does not fit
    current: Area | None = None  # the current node, which is kept in sight in any case


class Stage(NamedTuple):
    """The main part of a picture: a view for each frame, with the legend and the notes."""

    views: list[View]
    legend: list[Drawing]  # for a still picture
    earlier_keys: list[Drawing]  # more of the legend, for the frames before
    note: str  # what is left out
    pace: str = ""  # which steps have a frame
    map_frames: MapFrames | None = None  # it fills the view, under the sprites
    still: int = -1  # the frame that a still picture shows
    end: View | None = None  # the solution, if it was found after that frame


class NodeList(NamedTuple):
    """A list such as OPEN: its whole size, and the cards of its first entries."""

    name: str
    size: int
    cards: list[Drawing]


class Panel(NamedTuple):
    """What stands beside the view in one frame."""

    title: str
    text: str
    current: Drawing | None
    lists: list[NodeList]


class Scene(NamedTuple):
    """A whole picture. There is a panel for each of the stage's views."""

    title: str
    subject: str
    summary: str
    stage: Stage
    panels: list[Panel]


def panels(timeline: Timeline, cards: Cards) -> Iterator[Panel]:
    """For each frame, its words, its current node and its lists."""
    marks: dict[int, Mark] = {}

    def brief(node: int) -> Drawing:
        return cards.alone(node, Mark(marks[node].status, marks[node].caption[:1]))

    for frame in timeline.frames:
        marks |= frame.marks
        lists = [
            NodeList(name, size, list(map(brief, first)))
            for name, (size, first) in frame.lists.items()
        ]
        node = frame.current
        current = None if node is None else cards.alone(node, marks[node])
        yield Panel(frame.title, frame.text, current, lists)
