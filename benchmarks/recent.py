"""The bounded-suboptimal, anytime, bidirectional and linear-space methods, each beside its nearest relative.

python benchmarks/recent.py [one_way] [two_way] [linear_space]
"""

from timing import KORF, baseline, main, pace, quickest, show, sized

CUT = {"limits": {"expanded": sized(2_000_000, 1000)}}
MAP = {"size": sized(1500, 50), "walls": 0.3}


def beside(first, others, cases):
    rows = []
    for title, problem, keys in cases:
        usual = pace(quickest(problem, first, **keys | CUT))
        slower = {name: pace(quickest(problem, name, **keys | CUT)) / usual for name in others}
        rows.append({"": title, f"{first}, ns": usual, **slower})
    show(f"Time for an expansion, against {first}'s", rows)


def one_way():
    cases = [
        ("Korf 88, w=1.1", "korf100", {"instance": 88, "w": 1.1}),
        ("Korf 60, w=1.5", "korf100", {"instance": 60, "w": 1.5}),
        ("random map, w=1.05", "grid", MAP | {"w": 1.05}),
        ("a longer query there", "grid", MAP | {"w": 1.05, "instance": 3}),
    ]
    others = ["awastar", "arastar", "focal", "ees", "dps"]
    beside("astar", others, sized(cases, cases[:1]))


def two_way():
    cases = [
        ("Korf 88", "korf100", {"instance": 88}),
        ("random map", "grid", MAP),
        ("30 pancakes, GAP-2", "pancake", {"size": 30, "heuristic_k": 2}),
    ]
    beside("mm", ["nbs", "bae"], sized(cases, cases[:1]))


def linear_space():
    rows = []
    for instance, w in sized(((2, 1), (5, 1), (20, 1), (2, 1.2)), ((79, 1),)):
        run = quickest("korf100", "rbfs", instance=instance, w=w)
        peer = baseline("idastar", boards=[KORF["tiles"][instance - 1]] * 3)
        rate, peer_rate = run.generated / run.seconds, (peer["generated"] / peer["seconds"]).max()
        rows.append({"Korf": instance, "w": w, "M/s": rate / 1e6, "against C": rate / peer_rate})
    show("RBFS, nodes generated a second, against C's IDA*", rows)


if __name__ == "__main__":
    main([one_way, two_way, linear_space])
