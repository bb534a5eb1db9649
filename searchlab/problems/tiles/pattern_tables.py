"""Builds pattern databases by breadth-first search, and keeps them in the cache folder.

A table has a byte for each placement of a group's tiles: how many more moves of those tiles it takes
to bring them home than their Manhattan distance says, wherever the blank is.
"""

import hashlib
import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from searchlab.engine.compiling import cache_files, checksum
from searchlab.engine.compiling.kernels import inline, kernel
from searchlab.engine.compiling.primitives import count_bits, lowest_bit
from searchlab.engine.compiling.structs import Array, Bytes, Numbers, Shorts, Struct, Words
from searchlab.engine.runtime.preparation import cache_folder, preparing, report

Groups = tuple[tuple[int, ...], ...]  # of goal cells
_VERSION = 2
_SLICE = 1 << 19
_verified: set[tuple[Path, int, int, int]] = set()


class _Board(Struct):
    cells: int
    columns: int
    not_first_column: int  # sets of cells are bit masks
    not_last_column: int
    distances: Words  # by the group's tile and cell


def size(cells: int, group: tuple[int, ...]) -> int:
    """The number of ways to place the group's tiles."""
    return math.perm(cells, len(group))


def path(rows: int, columns: int, blank: int, groups: Groups) -> Path:
    """The file in the cache for these tables."""
    digest = hashlib.sha1(repr((_VERSION, blank, groups)).encode()).hexdigest()[:12]
    sizes = "-".join(str(len(group)) for group in groups)
    return cache_folder() / "patterns" / f"{rows}x{columns}-{sizes}-{digest}.bytes"


def is_built(rows: int, columns: int, blank: int, groups: Groups) -> bool:
    """Whether the cache has the tables. They are not read."""
    return bool(cache_files.find(path(rows, columns, blank, groups), Path.exists))


def load(rows: int, columns: int, blank: int, groups: Groups) -> Array:
    """The groups' tables, end to end. Processes share them through the page cache."""
    file, total = path(rows, columns, blank, groups), sum(size(rows * columns, g) for g in groups)

    def write(stream: BinaryIO) -> None:
        for group in groups:
            stream.write(_build(rows, columns, blank, group, stream.tell(), total).data)

    with preparing("loading pattern databases"):
        found = cache_files.find(file, _is_intact)
    if not found:
        with preparing("building pattern databases"):
            found = cache_files.build(file, write)
    return np.asarray(np.memmap(found, np.uint8, "r", shape=total))


def _is_intact(file: Path) -> bool:
    """A process reads the whole file only once, unless it has changed since."""
    if not file.exists():
        return False
    status = file.stat()
    version = file, status.st_ino, status.st_size, status.st_ctime_ns
    if version not in _verified and checksum.is_intact(file):
        _verified.add(version)
    return version in _verified


def _build(
    rows: int, columns: int, blank: int, group: tuple[int, ...], done: int, total: int
) -> Array:
    cells, homes = rows * columns, np.array(group)
    down, across = np.divmod(np.arange(cells), columns)
    distances = abs(down - down[homes, None]) + abs(across - across[homes, None])
    inner = [
        sum(1 << cell for cell in range(cells) if cell % columns != c) for c in (0, columns - 1)
    ]
    board = _Board(
        cells=cells,
        columns=columns,
        not_first_column=inner[0],
        not_last_column=inner[1],
        distances=np.ascontiguousarray(distances),
    )
    # For each placement, the cells where the blank has been, is in this layer, and is in the next.
    seen, layer, following = np.zeros(
        (3, size(cells, group)), np.uint16 if cells <= 16 else np.uint32
    )
    extra, scratch = np.zeros(len(seen), np.uint8), np.zeros(len(group), np.int64)
    layer[_rank(board, Words.of(homes))] = 1 << blank
    depth = 0
    while layer.any():
        for begin in range(0, len(seen), _SLICE):
            end = min(begin + _SLICE, len(seen))
            of = (Shorts if cells <= 16 else Numbers).of
            masks = of(seen), of(layer), of(following)
            done += _expand_layer(
                board, *masks, Bytes.of(extra), Words.of(scratch), depth, begin, end
            )
            report(done / total)
        layer, following, depth = following, layer, depth + 1
    return extra


@kernel
def _expand_layer(
    board: _Board,
    seen: Any,
    layer: Any,
    following: Any,
    extra: Bytes,
    placement: Words,
    depth: int,
    begin: int,
    end: int,
) -> int:
    """Returns how many placements were met for the first time."""
    found = 0
    for rank in range(begin, end):
        blanks = layer[rank] & ~seen[rank]
        layer[rank] = 0
        if not blanks:
            continue
        free = _unrank(board, rank, placement)
        before = 0
        while blanks != before:  # other tiles move at no cost
            before = blanks
            blanks |= _neighbours(board, before) & free
        if not seen[rank]:
            found += 1
            moves = depth
            for tile in range(len(placement)):
                moves -= board.distances[tile * board.cells + placement[tile]]
            extra[rank] = min(moves, 255)
        seen[rank] |= blanks
        for tile in range(len(placement)):
            cell = placement[tile]
            targets = _neighbours(board, 1 << cell) & blanks
            while targets:
                placement[tile] = lowest_bit(targets)
                following[_rank(board, placement)] |= 1 << cell
                targets &= targets - 1
            placement[tile] = cell
    return found


@inline
def _neighbours(board: _Board, cells: int) -> int:
    sideways = (cells & board.not_last_column) << 1 | (cells & board.not_first_column) >> 1
    return sideways | cells << board.columns | cells >> board.columns


@inline
def rank_step(rank: int, taken: int, cell: int, choices: int) -> tuple[int, int]:
    """A placement's rank has a digit a tile: which of the `choices` cells not yet taken it is on."""
    return rank * choices + cell - count_bits(taken & (1 << cell) - 1), taken | 1 << cell


@inline
def _rank(board: _Board, placement: Words) -> int:
    rank = taken = 0
    for tile in range(len(placement)):
        rank, taken = rank_step(rank, taken, placement[tile], board.cells - tile)
    return rank


@inline
def _unrank(board: _Board, rank: int, placement: Words) -> int:
    """Fill `placement`, and return the free cells."""
    for tile in range(len(placement) - 1, -1, -1):
        rank, placement[tile] = divmod(rank, board.cells - tile)
    free = (1 << board.cells) - 1
    for tile in range(len(placement)):
        later = free
        for _ in range(placement[tile]):
            later &= later - 1
        placement[tile] = lowest_bit(later)
        free ^= later & -later
    return free
