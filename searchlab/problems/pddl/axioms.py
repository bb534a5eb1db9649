"""Works out a state's derived variables from the others."""

import numpy as np

from searchlab.engine.compiling.structs import Numbers, Struct, Words
from searchlab.problems.pddl.lists import Lists
from searchlab.problems.pddl.packing import Packing
from searchlab.problems.pddl.parts import Parts, Row, effect_rows, fire
from searchlab.problems.pddl.sas import BASIC, SasTask


class Axioms(Struct):
    """Each derived variable begins at its default. Then the layers' axioms fire, a layer at a time.

    An axiom that depends on variables of its own layer is tried whenever one of those changes.
    """

    mask: Words  # of the derived variables
    defaults: Words
    parts: Parts  # the conditions, and from `first` on the axioms
    first: int
    heads: Numbers  # by axiom: its variable
    independent: Lists  # by layer: the axioms that depend on none of its variables
    dependent: Lists  # by variable: the axioms of its layer that depend on it
    agenda: Numbers

    def __init__(self, task: SasTask, packing: Packing) -> None:
        layers = [variable.layer for variable in task.variables]
        independent: dict[int, list[int]] = {layer: [] for layer in sorted({*layers} - {BASIC})}
        dependent: list[list[int]] = [[] for _ in layers]
        for n, (conditions, (head, _)) in enumerate(task.axioms):
            own = [dependent[each] for each, _ in conditions if layers[each] == layers[head]]
            for axioms in own or [independent[layers[head]]]:
                axioms.append(n)
        table: list[Row] = []
        rows = [row for axiom in task.axioms for row in effect_rows([axiom], packing, table)]
        mask, defaults = packing.packed(f for f in enumerate(task.initial) if layers[f[0]] != BASIC)
        super().__init__(
            mask=mask,
            defaults=defaults,
            parts=np.array(table + rows, Parts.dtype),
            first=len(table),
            heads=np.array([axiom.fact[0] for axiom in task.axioms], np.uint32),
            independent=Lists(list(independent.values())),
            dependent=Lists(dependent),
            agenda=np.zeros(len(layers) + 1, np.uint32),
        )

    def evaluate(self, state: Words) -> None:
        """Set the derived variables."""
        for word in range(len(self.mask)):
            state[word] = state[word] & ~self.mask[word] | self.defaults[word]
        for layer in range(len(self.independent.starts) - 1):
            done, end = 0, self._try(self.independent, layer, state, 0)
            while done < end:
                done, end = done + 1, self._try(self.dependent, self.agenda[done], state, end)

    def _try(self, lists: Lists, n: int, state: Words, end: int) -> int:
        """Try the axioms of list n, add the changed variables to the agenda, and give its new end."""
        for place in lists.places(n):
            self.agenda[end] = self.heads[lists.items[place]]
            end += fire(self.parts, self.first + lists.items[place], state, state)
        return end
