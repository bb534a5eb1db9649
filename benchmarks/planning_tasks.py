"""Seeded planning tasks: for searchlab's domain `couriers`, and for two of the competitions' domains."""

import itertools
import random


def _problem(domain, objects, facts, goals, metric=""):
    start, goal = ("\n    ".join(lines) for lines in (facts, goals))
    return (
        f"(define (problem seeded) (:domain {domain})\n  (:objects {objects})\n"
        f"  (:init\n    {start})\n  (:goal (and\n    {goal})){metric})\n"
    )


def _names(prefix, count):
    return [f"{prefix}{n}" for n in range(1, count + 1)]


def couriers(seed, rooms, couriers, parcels, keys):
    """Each room has a door to an earlier one, where its key lies if it has one. So all can be reached."""
    rng, places = random.Random(seed), _names("room", rooms)
    staff, goods, fobs = _names("courier", couriers), _names("parcel", parcels), _names("key", keys)
    doors = [(rng.randrange(max(0, n - 3), n), n) for n in range(1, rooms)]
    locked = dict(zip(rng.sample(doors, keys), fobs, strict=True))
    doors += rng.sample(
        sorted(set(itertools.combinations(range(rooms), 2)) - set(doors)), rooms // 4
    )
    facts = [f"(in {name} room1) (free {name})" for name in staff]
    for door in doors:
        (a, b), length = (places[n] for n in door), rng.randint(2, 6)
        way = f"unlocks {locked[door]}" if door in locked else "open"
        facts.append(f"({way} {a} {b}) ({way} {b} {a})")
        facts.append(f"(= (distance {a} {b}) {length}) (= (distance {b} {a}) {length})")
    facts += [f"(lies {key} {rng.choice(places[: door[1]])})" for door, key in locked.items()]
    trips = {name: rng.sample(places, 2) for name in goods}
    facts += [f"(lies {name} {start})" for name, (start, _) in trips.items()]
    kinds = {"room": places, "courier": staff, "parcel": goods, "key": fobs}
    objects = "\n    ".join(f"{' '.join(names)} - {kind}" for kind, names in kinds.items() if names)
    goals = [f"(lies {name} {end})" for name, (_, end) in trips.items()]
    metric = "\n  (:metric minimize (total-cost))"
    return _problem("couriers", objects, [*facts, "(= (total-cost) 0)"], goals, metric)


def blocks(seed, count):
    """From random towers to one random tower."""
    rng, names = random.Random(seed), _names("b", count)
    facts, below = ["(handempty)"], None
    for name in rng.sample(names, count):
        facts.append(f"(on {name} {below})" if below else f"(ontable {name})")
        below = name if rng.random() < 0.7 else facts.append(f"(clear {name})")
    facts += [f"(clear {below})"] * bool(below)
    goals = [f"(on {a} {b})" for a, b in itertools.pairwise(rng.sample(names, count))]
    return _problem("blocks", " ".join(names), facts, goals)


def logistics(seed, cities, packages):
    """Each city has an airport, another place and a truck."""
    rng, facts, places = random.Random(seed), ["(airplane plane) (at plane port1)"], []
    for n in range(1, cities + 1):
        places += [f"port{n}", f"post{n}"]
        facts.append(f"(city city{n}) (truck truck{n}) (airport port{n}) (at truck{n} post{n})")
        facts += [f"(location {place}) (in-city {place} city{n})" for place in places[-2:]]
    trips = {name: rng.sample(places, 2) for name in _names("package", packages)}
    facts += [f"(package {name}) (at {name} {start})" for name, (start, _) in trips.items()]
    objects = ["plane", *places, *_names("city", cities), *_names("truck", cities), *trips]
    goals = [f"(at {name} {end})" for name, (_, end) in trips.items()]
    return _problem("logistics", " ".join(objects), facts, goals)
