"""Random planning tasks, with their semantics and heuristics written straight from the definitions."""

import itertools
import math
import random

import networkx


class Task:
    """A state is a tuple of values. The last `derived` variables are set by axioms, in two layers."""

    def __init__(self, seed, conditional=False, derived=0, padding=0):
        rng = self.rng = random.Random(seed)
        self.basic = rng.randint(3, 5)
        self.sizes = [rng.randint(2, 4) for _ in range(self.basic)] + [2] * derived
        self.layers = [-1] * self.basic + [2 * n // derived for n in range(derived)]
        self.defaults = [rng.randrange(size) for size in self.sizes]
        self.padding, everything = padding, range(len(self.sizes))
        self.goal = self.facts(everything, rng.randint(1, 3))
        self.operators = []
        for n in range(rng.randint(8, 25)):
            changed = self.facts(range(self.basic), rng.randint(1, 2))
            effects = [
                (self.facts(everything, conditional * rng.randint(0, 2)), f) for f in changed
            ]
            cost = rng.choice([0, 1, 1, 2, 5, 1000])
            self.operators.append(
                (f"op {n}", self.facts(everything, rng.randint(0, 3)), effects, cost)
            )
        self.axioms = []
        for head in rng.choices(range(self.basic, len(self.sizes)) or [0], k=3 * derived):
            lower = [v for v in everything if self.layers[v] <= self.layers[head]]
            conditions = [
                (v, 1 - self.defaults[v] if self.layers[v] == self.layers[head] else value)
                for v, value in self.facts(lower, rng.randint(1, 2))
            ]
            self.axioms.append((conditions, (head, 1 - self.defaults[head])))
        self.start = self.closed(self.defaults)

    def facts(self, variables, count):
        return [(v, self.rng.randrange(self.sizes[v])) for v in self.rng.sample(variables, count)]

    def closed(self, values):
        state = [*values[: self.basic], *self.defaults[self.basic :]]
        for layer, _ in itertools.product((0, 1), self.axioms):
            for conditions, (head, value) in self.axioms:
                if self.layers[head] == layer and holds(conditions, state):
                    state[head] = value
        return tuple(state)

    def is_goal(self, state):
        return holds(self.goal, state)

    def successors(self, state):
        for name, preconditions, effects, cost in self.operators:
            changes = dict(fact for conditions, fact in effects if holds(conditions, state))
            child = self.closed([changes.get(v, value) for v, value in enumerate(state)])
            if holds(preconditions, state) and child != state:
                yield f"({name})", child, cost

    def distances(self):
        """From every reachable state to the nearest goal."""
        arcs, states = networkx.MultiDiGraph(), [self.start]
        arcs.add_node("goal")
        for state in states:
            arcs.add_edges_from([("goal", state)] * self.is_goal(state), weight=0)
            for _, child, cost in self.successors(state):
                arcs.add_edge(child, state, weight=cost)
                states += [child] * (child not in states)
        found = networkx.single_source_dijkstra_path_length(arcs, "goal")
        return {state: found.get(state, math.inf) for state in states}

    def relaxed_cost(self, state, combine):
        """hmax or hadd, by iterating their equations. It knows no axioms."""
        costs, before = dict.fromkeys(enumerate(state), 0), None

        def cost_of(facts):
            return combine([0, *(costs.get(fact, math.inf) for fact in set(facts))])

        while costs != before:
            before = dict(costs)
            for _, preconditions, effects, cost in self.operators:
                for conditions, fact in effects:
                    offer = cost + cost_of(preconditions + conditions)
                    costs[fact] = min(costs.get(fact, math.inf), offer)
        return cost_of(self.goal)

    def named(self, state):
        """As searchlab shows it."""
        padding = [(v, 0) for v in range(len(state), len(state) + self.padding)]
        return frozenset(f"(is v{v} {value})" for v, value in [*enumerate(state), *padding])

    def sas(self):
        """With `padding` more variables that never change, and that push the others into later words."""
        sizes, layers = self.sizes + [8] * self.padding, self.layers + [-1] * self.padding

        def listed(facts):
            return [len(facts), *(f"{v} {value}" for v, value in facts)]

        def section(name, *content):
            return [f"begin_{name}", *content, f"end_{name}"]

        lines = [*section("version", 3), *section("metric", 1), len(sizes)]
        for v, size in enumerate(sizes):
            values = [f"Atom is(v{v}, {value})" for value in range(size)]
            lines += section("variable", f"var{v}", layers[v], size, *values)
        lines += [0, *section("state", *self.defaults, *[0] * self.padding)]
        lines += [*section("goal", *listed(self.goal)), len(self.operators)]
        for name, preconditions, effects, cost in self.operators:
            rows = [" ".join(map(str, [*listed(c), v, -1, value])) for c, (v, value) in effects]
            lines += section("operator", name, *listed(preconditions), len(rows), *rows, cost)
        lines.append(len(self.axioms))
        for conditions, (head, value) in self.axioms:
            lines += section("rule", *listed(conditions), f"{head} {1 - value} {value}")
        return "\n".join(map(str, lines)) + "\n"


def holds(facts, state):
    return all(state[v] == value for v, value in facts)
