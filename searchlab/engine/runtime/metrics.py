"""The numbers that an algorithm keeps under names of its own."""

from searchlab.engine.compiling.kernels import in_python
from searchlab.engine.compiling.primitives import name_key, unlikely
from searchlab.engine.compiling.structs import Floats, Struct, Words
from searchlab.engine.runtime.memory import Memory
from searchlab.engine.space import EXACT_BELOW

MAX_METRICS = 100
_SLOTS = 256


class Metrics(Struct):
    """A small hash table. In compiled code, a name's key is a constant."""

    keys: Words
    values: Floats

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.memory = memory
        self.slots: dict[str, int] = {}

    def slot(self, name: str) -> int:
        """Where in `values` the metric is. A new one begins at 0."""
        if unlikely(not len(self.keys)):
            self._allocate()
        key = name_key(name)
        slot = key % _SLOTS
        while unlikely(self.keys[slot] != key):
            if not self.keys[slot]:
                self._add(name, slot)
                break
            slot = (slot + 1) % _SLOTS
        return slot

    @in_python
    def _allocate(self) -> None:
        self.memory.allocate(self.keys, _SLOTS)
        self.memory.allocate(self.values, _SLOTS)

    @in_python
    def _add(self, name: str, slot: int) -> None:
        if len(self.slots) == MAX_METRICS:
            raise ValueError(f"an algorithm may have at most {MAX_METRICS} metrics")
        self.keys[slot], self.slots[name] = name_key(name), slot

    def by_name(self) -> dict[str, float]:
        """The value of each metric. Whole numbers are given as integers."""
        values = {name: self.values[slot] for name, slot in self.slots.items()}
        return {
            name: int(v) if v.is_integer() and abs(v) < EXACT_BELOW else v
            for name, v in values.items()
        }
