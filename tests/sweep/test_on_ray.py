"""Sweeps on real Ray: what they give, and what they survive."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pandas
import pytest
from processes import Cluster, Family, addresses_of, row_count, stable, sweep, until

import searchlab
from searchlab.engine.runtime.preparation import cache_folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]

SLOW_RING = """
import time
import helper

class Ring:
    start = "0"

    def __init__(self, size):
        self.size, self.goal = size, str(size // 2)

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        time.sleep(helper.PAUSE)
        for step in {"1", "2", "3", "-1"}:  # in the order of their hashes
            yield step, str((int(state) + int(step)) % self.size), 1 + int(step) % 2

    @classmethod
    def instances(cls):
        return [(n, cls(20 + n % 9)) for n in range(int(open("count.txt").read()))]
"""
RING = "problem=python", "problem.target=ring.py:Ring", "algorithm=bfs,dfs,ucs"
RUNS = 360


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    """A folder with a sweep of some seconds in it, and the rows of an undisturbed run."""
    folder = tmp_path_factory.mktemp("ring")
    for name, text in (
        ("ring.py", SLOW_RING),
        ("helper.py", "PAUSE = 0.002"),
        ("count.txt", str(RUNS // 3)),
    ):
        (folder / name).write_text(text)
    with sweep(*RING, "out=undisturbed", "workers=3", cwd=folder) as run:
        assert run.wait()[0] == 0
    return folder, stable(folder / "undisturbed")


@pytest.fixture
def expected(ring, here):
    shutil.copytree(ring[0], here, dirs_exist_ok=True)
    return ring[1]


def test_the_quickstart_gives_the_same_rows_with_and_without_ray(here):
    rows = searchlab.run("experiment=quickstart")
    assert len(rows) == 450 and set(rows["status"]) == {"solved"}
    assert (rows["suboptimality"] <= rows["bound"].fillna(99)).all()
    searchlab.run("experiment=quickstart", "workers=0", "out=alone")
    pandas.testing.assert_frame_equal(stable("results/quickstart"), stable("alone"))


def test_limits_hold_for_any_code(write):
    write(
        "bad.py",
        """
import ctypes, os

class Bad:
    start = 0

    def __init__(self, way):
        self.way = way

    def is_goal(self, state):
        return state == 1

    def successors(self, state):
        hoard = []
        while self.way == "loop":
            pass
        while self.way == "hog":
            if len(hoard) < 2000:
                hoard.append(bytearray(b"x" * 2**20))
        if self.way == "c_loop":
            sum(range(10**15))
        if self.way == "crash":
            ctypes.string_at(0)
        if self.way == "exit":
            os._exit(3)
        return [("go", 1, 1 / (self.way != "raise"))]

    @classmethod
    def instances(cls):
        for way in ("loop", "c_loop", "hog", "crash", "exit", "raise"):
            yield from ((f"fine before {way} {n}", cls("")) for n in range(20))
            yield way, cls(way)
""",
    )
    limits = "limits.seconds=1", "limits.memory_mb=100", "reference.seconds=0"
    with sweep("problem=python", "problem.target=bad.py:Bad", "out=r", *limits) as run:
        assert run.wait()[0] == 1
    rows = pandas.read_parquet("r").set_index("instance")
    assert len(rows) == 126 and rows[rows["status"] != "solved"]["status"].to_dict() == {
        "loop": "time_limit", "c_loop": "time_limit", "hog": "memory_limit", "crash": "error", "exit": "error", "raise": "error",
    }  # fmt: skip
    assert "SIGSEGV" in rows["error"]["crash"] and "bad.py" in rows["error"]["crash"]
    assert "status 3" in rows["error"]["exit"]
    assert (
        "ZeroDivisionError" in rows["error"]["raise"]
        and 'self.way != "raise"' in rows["error"]["raise"]
    )


@pytest.mark.parametrize(
    "how",
    [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.thorough), signal.SIGKILL],
    ids=lambda how: how.name,
)
def test_a_stopped_driver_leaves_no_process_and_resumes(expected, how):
    with sweep(*RING, "out=r") as run:
        kept = until(lambda: row_count("r"))
        scratch = until(lambda: run.members("searcher"))[0].environ()["SEARCHLAB_SCRATCH"]
        if how == signal.SIGINT:
            os.killpg(run.process.pid, how)  # as a terminal does
        else:
            run.process.send_signal(how)
        status, printed = run.wait(20)
        assert how == signal.SIGKILL or (
            status == 130 and "searchlab run problem=python" in printed
        )
        until(lambda: not run.members(), 30)
    assert not os.path.exists(scratch)
    assert kept <= row_count("r") < RUNS
    if how != signal.SIGKILL:  # that is the hardest to resume from
        return
    with sweep(*RING, "out=r", "workers=3") as run:
        assert run.wait()[0] == 0 and not run.members("searcher")
    pandas.testing.assert_frame_equal(stable("r"), expected)


def test_killed_workers_cost_no_row(expected):
    with sweep(*RING, "out=r") as run:
        for name in ("ray::run_batch", "searcher"):
            before = row_count("r")
            until(lambda before=before: row_count("r") > before)
            until(lambda name=name: run.members(name))[0].kill()
        assert run.wait()[0] == 0
    pandas.testing.assert_frame_equal(stable("r"), expected)


@pytest.mark.thorough
def test_workers_keep_the_code_and_data_with_which_the_sweep_began(expected, here):
    with sweep(*RING, "out=r") as run:
        until(lambda: row_count("r"))
        (here / "ring.py").write_text(SLOW_RING.replace("size // 2", "size // 3"))
        (here / "helper.py").write_text("PAUSE = None")
        until(lambda: run.members("searcher"))[0].kill()  # its successor loads everything anew
        before = row_count("r")
        until(lambda: row_count("r") > before)
        (here / "count.txt").write_text("1")
        until(lambda: run.members("searcher"))[0].kill()
        status, printed = run.wait()
        assert status == 0, printed
    pandas.testing.assert_frame_equal(stable("r"), expected)


@pytest.mark.thorough
def test_workers_agree_on_unseeded_instances_and_on_the_order_of_a_set(write):
    write(
        "drawn.py",
        """
import os, random, time
FAR = random.randrange(40) + int(os.environ.get("FURTHER", 0))

class Drawn:
    start = 0

    def __init__(self):
        self.end, self.names = FAR + random.randrange(1, 40), list(set("abcdefgh"))

    def is_goal(self, state):
        time.sleep(0.001)
        return state == self.end

    def successors(self, state):
        yield self.names[0], state + 1, 1

    @classmethod
    def instances(cls):
        return [(n, cls()) for n in range(10)]
""",
    )
    words = "problem=python", "problem.target=drawn.py:Drawn"
    words += ("ray.runtime_env={env_vars:{FURTHER:'80'}}",)
    searchlab.run(*words, "algorithm=bfs,dfs")
    rows = searchlab.run(*words, "algorithm=bfs,ucs")
    assert len(rows) == 30 and set(rows["status"]) == {"solved"} and rows["cost"].min() > 80
    assert set(rows.groupby("instance")["cost"].nunique()) == {1}


@pytest.mark.thorough
def test_nodes_join_and_die_and_need_no_shared_files(expected, here):
    with Cluster() as cluster:
        cluster.start_head()
        words = *RING, f"out={here}/r", f"ray.address={cluster.address}"
        run = cluster.enter_context(sweep(*words, environment=cluster.environment))
        until(lambda: (here / "r/_history.jsonl").exists())
        for name in ("ring.py", "helper.py", "count.txt"):
            (here / name).unlink()
        node = cluster.add_node()
        until(lambda: node.members("searcher"))
        time.sleep(1)
        node.kill()
        assert row_count("r") < RUNS
        status, printed = run.wait()
        assert status == 0, printed
    pandas.testing.assert_frame_equal(stable("r"), expected)
    assert set(pandas.read_parquet("r")["limit_memory_mb"]) == {1728}


def test_no_cluster_at_the_address(cli):
    status, printed = cli("run", "ray.address=127.0.0.1:9")
    assert status == 2 and "cannot join" in printed


@pytest.mark.thorough
def test_a_new_user_sees_no_word_of_a_token(here):
    """Nor does it matter that the program has imported Ray, and has used it with another token."""
    program = """
import ray, searchlab
from searchlab.sweep import cluster
with cluster.connected(None, 1, None):
    assert ray._raylet.get_authentication_mode() == ray._raylet.AuthenticationMode.TOKEN
print(searchlab.run("problem=romania", "workers=1")["cost"].tolist())
"""
    environment = {"HOME": str(here), "SEARCHLAB_CACHE": str(cache_folder())}
    with Family([sys.executable, "-c", program], environment) as run:
        assert run.wait() == (0, "[418.0]\n")
    assert not (here / ".ray").exists()


@pytest.mark.parametrize(
    "name",
    [
        "ray._private.node.Node.start_api_server",
        "ray._private.ray_constants.ENABLE_RAY_CLUSTER",
        "ray._raylet.AuthenticationTokenLoader",
    ],
)
def test_a_ray_without_a_private_name_is_not_started(cli, monkeypatch, name):
    monkeypatch.setattr("ray.init", lambda **keys: pytest.fail("Ray was started"))
    monkeypatch.delattr(name)
    status, printed = cli("run", "problem=romania")
    assert status == 2 and name in printed and "workers=0" in printed


def test_a_local_run_listens_on_loopback_only_and_keeps_the_token(expected):
    with sweep(*RING, "out=r") as run:
        until(lambda: row_count("r"))
        addresses = addresses_of(run)
        assert addresses and all(address.is_loopback for address in addresses)
        assert not run.members("dashboard/dashboard.py")
        assert until(lambda: run.members("searcher"))[0].nice() == os.nice(0)
        (server,) = {
            s.laddr.port for s in run.members("gcs_server")[0].net_connections() if not s.raddr
        }
        stranger = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": "0" * 64,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with sweep(f"ray.address=127.0.0.1:{server}", "out=other", environment=stranger) as other:
            status, printed = other.wait()
        assert status == 2 and "token" in printed


def test_a_local_run_contacts_nothing(here):
    """Traced in a network namespace of its own, where an attempt could not get out anyway."""
    if (
        not (shutil.which("strace") and shutil.which("ip"))
        or subprocess.run(["unshare", "--net", "true"]).returncode
    ):
        pytest.skip("needs strace, ip, and the right to make a network namespace")
    script = f'ip link set lo up && exec strace -f -qq -o calls -e trace=connect,bind,sendto,sendmmsg "{sys.executable}" -m searchlab run problem=romania'
    with Family(["unshare", "--net", "sh", "-c", script]) as run:
        assert run.wait()[0] == 0
    addresses = set(
        re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', (here / "calls").read_text())
    )
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
