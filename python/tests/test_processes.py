"""Threads, signals, forks, pickles and Dask."""

import contextlib
import multiprocessing
import os
import pickle
import pickletools
import shutil
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import ARM, COMMAND, ELL, ROOT, random_poses

import hullwright as hw

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs fork or SIGINT")
POSES = random_poses(40)


def copied(value):
    return pickle.loads(pickle.dumps(value))


def assert_equal(a, b):
    np.testing.assert_equal(dict(a.table()), dict(b.table()))


def test_a_mesh_comes_back_with_all_that_its_arrays_do_not_show(ell):
    turned = ell.moved([0.1, 0.2, 0.3, 1, 2, 3, 4])
    rounded, inverted = (
        hw.Mesh(turned.vertices.round(4), turned.faces, scale=1 / 7),
        hw.Mesh(ell.vertices, ell.faces[:, ::-1], name="inverted"),
    )
    for mesh in rounded, inverted:
        copy = copied(mesh)
        for field in "name", "vertices", "faces", "vertex_map", "source_faces":
            np.testing.assert_array_equal(getattr(copy, field), getattr(mesh, field))
        assert_equal(copy.defects(), mesh.defects())
    # An overlap within the input's rounding only touches.
    ball = hw.Model.sphere(0.1)
    near = hw.distance(rounded, ball, [5, 0, 0])
    grazing = [5, 0, 0] + (near.point_a - near.point_b) * (1 + 5e-6 / near.distance)
    meshes = rounded, copied(rounded), hw.Mesh(rounded.vertices, rounded.faces)
    assert [hw.depth(mesh, ball, grazing).relation for mesh in meshes] == ["touching", "touching", "overlapping"]


def test_models_come_back_with_the_same_answers(ell, spoon):
    primitives = [hw.Model.sphere(0.3), hw.Model.capsule(0.1, 0.7), hw.Model.cylinder(0.3, 0.1), hw.Model.box([0.1, 0.2, 0.7])]
    for model in [hw.Model(spoon), hw.Model(hw.decompose(spoon, "swift-dfs"), split="gap", leaves="pieces"), *primitives]:
        copy = copied(model)
        assert_equal(hw.distance(ell, copy, POSES), hw.distance(ell, model, POSES))
        assert_equal(hw.contacts(ell, copy, POSES[:5], within=0.1), hw.contacts(ell, model, POSES[:5], within=0.1))


def test_a_robot_comes_back_whole(arm):
    arm.set_base([0.01, 0, 0, 0, 0, 0.1, 1])
    arm.attach("left_finger", "probe", hw.Model.capsule(0.01, 0.1), [0, 0, 0.05])
    arm.ignore("probe", "bench")
    copy, joints = copied(arm), arm.random_joints(10)
    assert (copy.links, copy.pairs) == (arm.links, arm.pairs)
    np.testing.assert_array_equal(copy.link_poses(joints), arm.link_poses(joints))
    assert_equal(copy.clearance(joints), arm.clearance(joints))


def test_scenes_and_results_come_back(ell, cube):
    scene = hw.Scene()
    for name, pose in zip("abcd", POSES):
        scene.add(name, ell, pose, group="ab" if name in "ab" else None)
    scene.ignore_groups("ab", "ab")
    scene.ignore("c", "d")
    assert copied(scene).intersecting_pairs() == scene.intersecting_pairs() != []
    found, hulls, pieces, results = hw.depth(ell, cube, POSES[:3]), hw.approximate(ell, max_hulls=2), hw.decompose(ell), hw.trials(ell, n=2)
    assert_equal(copied(found), found)
    assert copied(hulls).to_mjcf(mass=1) == hulls.to_mjcf(mass=1) and copied(hulls.hulls[0]).volume == hulls.hulls[0].volume
    assert copied(pieces).piece.tolist() == pieces.piece.tolist()
    assert copied(hw.Bsp(ell)).volume == pytest.approx(ell.volume)
    np.testing.assert_equal(dict(copied(results).trials), dict(results.trials))


def test_pickles_of_the_first_format_still_open():
    model, robot, hulls, found = pickle.loads((Path(__file__).parent / "format-1.pickle").read_bytes())
    assert hw.distance(model, hw.Model.sphere(1), [-3, 0, 0]).distance == found.distance == 2
    assert robot.clearance([0.5]).distance == pytest.approx(1.5)
    assert hulls.primitives == [None, None]
    assert len(hulls) == 2 and hw.certify(model.mesh, hulls.hulls).uncovered is None


def test_a_later_or_a_damaged_pickle_is_refused(cube):
    restore, (data,) = cube._core.__reduce__()
    with pytest.raises(ValueError, match="has format 2, but this release of Hullwright reads format 1"):
        restore(b"\2" + data[1:])
    with pytest.raises(ValueError, match="damaged"):
        restore(data[:-40])
    with pytest.raises(ValueError, match="has format 2"):
        hw.Proximity.__new__(hw.Proximity).__setstate__((2, {}))


def test_threads_share_a_model(ell, spoon):
    a, b = hw.Model(ell), hw.Model(spoon)
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda pose: hw.distance(a, b, pose).distance, POSES))
        batches = list(pool.map(lambda _: hw.distance(a, b, POSES).distance, range(4)))
    np.testing.assert_array_equal(batches, [singles] * 4)


def some_of_everything(ell, arm):
    fresh = hw.Model(ell)
    answers = [hw.distance(ell, ell, POSES).distance, hw.contacts(fresh, fresh, POSES[0]).depth, hw.depth(fresh, fresh, POSES[0]).depth]
    answers += [hw.approximate(ell, max_hulls=2).error, hw.Bsp(ell).sweep_box([1, 1, 1], [9, 0, 0], [0, 0, 0]).share]
    return answers + [arm.collides(arm.random_joints(5)), hw.trials(ell, lambda mesh, rng: [0], 3).trials["pieces"]]


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_everything_works_after_fork(ell, arm):
    expected, context = some_of_everything(ell, arm), multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(some_of_everything(ell, arm)), daemon=True)
    child.start()
    np.testing.assert_equal(queue.get(timeout=120), expected)


# Each would run for minutes. The timer's thread can send the signal only if the call has released the GIL.
INTERRUPTED = """
import os, signal, threading, numpy as np, hullwright as hw
signal.signal(signal.SIGINT, signal.default_int_handler)
spoon = hw.Mesh.load("spoon")
outer, inner = (hw.Model(hw.Mesh.load("sphere@8", scale=scale)) for scale in (1, 0.5))
robot = hw.Robot({urdf!r})
poses = hw.make_poses(np.random.default_rng(1).normal(0, 0.001, (1_000_000, 3)))
calls = [
    lambda: hw.depth(spoon, spoon, poses),
    lambda: hw.distance(outer, inner, poses, surface=True, threads=1),
    lambda: hw.approximate("cup", error="0.1%", effort=100),
    lambda: hw.decompose("cup", "fewest", effort=1e9),
    lambda: hw.trials(spoon, [lambda mesh, rng: [0]], 1_000_000),
    lambda: robot.sample_srdf(10**10),
]
for call in calls:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        print(len(hw.decompose(spoon, "triangles")))
"""


@posix_only
def test_long_calls_release_the_gil_and_stop_on_ctrl_c(spoon):
    program = INTERRUPTED.format(urdf=str(ROOT / "models/arm/arm.urdf"))
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=240)
    assert (done.stdout.split(), done.stderr) == ([str(len(spoon.faces))] * 6, "")


def test_the_command_has_the_binarys_exit_statuses():
    def status(*words):
        return subprocess.run([COMMAND, *words], capture_output=True).returncode

    assert [status("inspect", "missing.obj"), status("insect"), status("scene", "spoon", "box:1,1,1", "--fit", "--check")] == [1, 2, 3]
    assert subprocess.check_output([sys.executable, "-m", "hullwright", "--version"], text=True) == f"hullwright {hw.__version__}\n"


@posix_only
def test_the_command_dies_of_ctrl_c():
    words = [COMMAND, "query", "distance", "sphere:1", "sphere:1", "--poses", "poses.csv"]
    os.mkfifo("poses.csv")
    with subprocess.Popen(words, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as command:
        # This waits until the command has opened the other end.
        with open("poses.csv", "w"):
            command.send_signal(signal.SIGINT)
            assert (command.wait(60), command.stderr.read()) == (-signal.SIGINT, b"")


def test_the_dask_example_gives_what_one_process_does():
    Path("meshes").mkdir()
    for path in ELL, ELL.with_name("wedge.obj"):
        shutil.copy(path, "meshes")
    words = ["meshes", "out", "--max-hulls", "2", "--poses", "25000"]
    subprocess.run([sys.executable, ROOT / "python/examples/cluster.py", *words], check=True, timeout=600)
    hw.approximate(ELL, max_hulls=2).save("alone.glb")
    assert Path("out/ell.obj.glb").read_bytes() == Path("alone.glb").read_bytes() and Path("out/wedge.obj.glb").exists()
    saved = np.load("out/distances.npz")
    assert len(saved["distances"]) == 25_000
    np.testing.assert_allclose(saved["distances"][::50], hw.distance(ELL, "meshes/wedge.obj", saved["poses"][::50]).distance, atol=1e-14)


def test_a_damaged_pickle_raises_or_works_but_never_panics(ell, arm):
    poses = hw.make_poses([[0, 0, 0], [9, 0, 0]])
    scene = hw.Scene()
    scene.add("a", hw.Model.sphere(1))
    scene.add("b", hw.Model.box([1, 1, 1]))
    uses = [
        (hw.Mesh(ell.vertices, ell.faces[1:]), lambda it: (it.volume, it.filled(), it.defects(), it.source_faces)),
        (hw.Model(ell), lambda it: hw.depth(it, it, poses[1])),
        (hw.decompose(ell), lambda it: (it.faults(), it.hulls)),
        (hw.approximate(ell, max_hulls=1, max_vertices=8), lambda it: (it.to_mjcf(), it.to_mesh(), it.save("hulls.glb"))),
        (hw.solid_cells(ell), lambda it: (it.to_mjcf(), it.hulls, it.save("cells.obj"))),
        (hw.Bsp(ell), lambda it: it.volume),
        (scene, lambda it: it.view()),
        (hw.Robot(ARM / "arm.urdf"), lambda it: it.link_poses(np.zeros(len(arm.joints)))),
    ]
    random = np.random.default_rng(1)
    for value, use in uses:
        use(value)
        whole = pickle.dumps(value)
        # Only the native bytes are damaged: what Python's own opcodes may do is not ours to check.
        native = [range(at, at + len(data)) for data in native_bytes(whole) for at in [whole.index(data)]]
        for _ in range(int(os.environ.get("HULLWRIGHT_FUZZ", 100))):
            damaged = bytearray(whole)
            damaged[random.choice(native[random.integers(len(native))])] = random.choice([0, 1, 0x70, 0x7F, 0xFF])
            # A panic is no Exception, and would pass through.
            with contextlib.suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                use(pickle.loads(damaged))


def native_bytes(whole):
    return [data for _, data, _ in pickletools.genops(whole) if isinstance(data, bytes) and data]
