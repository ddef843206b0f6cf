"""The viewer, driven in Chromium."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from conftest import ROOT
from PIL import Image
from playwright.sync_api import Page, expect
from scipy import ndimage
from scipy.spatial import KDTree

NAME = "<b>a&b<"
ELL = ROOT / "tests/cases/ell.obj"
# For what does not depend on the layout.
ONE_WIDTH = pytest.mark.parametrize("visit", [390], ids=["phone"], indirect=True)


def settle(page: Page) -> None:
    page.wait_for_selector("#notice", state="hidden")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def canvas(page: Page) -> np.ndarray:
    settle(page)
    data = page.evaluate("document.querySelector('canvas').toDataURL()").split(",")[1]
    return np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGBA")).astype(int)


def unmarked(page: Page) -> np.ndarray:
    """The picture with every kind of defect switched off."""
    for switch in page.locator("#kinds input").all():
        switch.uncheck()
    return canvas(page)


def halves(image: np.ndarray) -> list[np.ndarray]:
    """The two panels, side by side or one above the other."""
    return np.array_split(image, 2, axis=int(image.shape[1] > image.shape[0]))


def covered(image: np.ndarray) -> np.ndarray:
    return image[..., 3] > 0


def inked(image: np.ndarray, colour: list[int], within: int = 20) -> np.ndarray:
    return (np.abs(image[..., :3] - colour).max(axis=2) < within) & (image[..., 3] > 200)


def extent(mask: np.ndarray) -> np.ndarray:
    """The least x and y, then the greatest."""
    pixels = np.argwhere(mask)[:, ::-1]
    return np.array([pixels.min(axis=0), pixels.max(axis=0) + 1])


def in_window(page: Page, pixel: np.ndarray) -> list[float]:
    box = page.locator("canvas").bounding_box()
    return (pixel + np.array([box["x"], box["y"]])).tolist()


def touch(page: Page, *steps: list[list[float]]) -> None:
    """Each step lists where the fingers are. Any that remain lift at the end."""
    screen, down = page.context.new_cdp_session(page), []
    for fingers in [*steps, []]:
        points = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(fingers)]
        if len(points) < len(down):
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": down[len(points) :] if points else []})
        else:
            screen.send(
                "Input.dispatchTouchEvent", {"type": "touchStart" if len(points) > len(down) else "touchMove", "touchPoints": points}
            )
        down = points


def cut_off(page: Page) -> list[str]:
    """The texts that reach out of the window, or out of a box that clips them."""
    return page.evaluate("""[...document.querySelectorAll("header *, footer *")].filter(one => {
        if (!one.textContent.trim() || !one.checkVisibility() || one.matches("select, option")) return false;
        const {right, bottom} = one.getBoundingClientRect(), clips = getComputedStyle(one).overflow !== "visible";
        return right > innerWidth || bottom > innerHeight
            || clips && (one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight);
    }).map(one => one.textContent)""")


def write_poses(places: list[tuple[float, float, float]]) -> None:
    Path("poses.csv").write_text("tx,ty,tz,qx,qy,qz,qw\n" + "".join(f"{x},{y},{z},0,0,0,1\n" for x, y, z in places))


def write_soup(name: str, triangles: list[np.ndarray]) -> None:
    corners = np.concatenate(triangles).reshape(-1, 3)
    trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False).export(name)


def cube(*centre: float, side: float = 1) -> np.ndarray:
    return trimesh.creation.box([side] * 3).triangles + centre


def write_all_defects(name: str) -> None:
    flipped, flat = cube(0, 0, 0), np.array([[[0, 0, 0], [1, 0, 0], [0, 1, 0]]])
    flipped[[4, 6]] = flipped[[4, 6], ::-1]
    fins = np.array([[[0, 0, 0], [1, 0, 0], tip] for tip in [[0, 1, 0], [0, -1, 0], [0, 0, 1]]])
    bow_tie, sliver = np.concatenate([flat, -flat]), np.array([[[0, 0, 0], [0.5, 0, 0], [1, 0, 0]]])
    two_sided, crossing = np.concatenate([flat, flat[:, ::-1]]), np.concatenate([cube(0, 0, 0), cube(0.3, 0.4, 0.2)])
    parts = [flipped, fins, bow_tie, sliver, two_sided, crossing]
    write_soup(name, [part + [3 * (k % 3), 3 * (k // 3), 0] for k, part in enumerate(parts)])


def cover_depth(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """How far the nearest triangle is in front of each point, by brute force. The eye looks down z."""
    depth = np.zeros(len(points))
    for triangle in triangles:
        corners = np.column_stack([triangle[:, :2], np.ones(3)])
        if abs(np.linalg.det(corners)) > 1e-9:
            weights = np.column_stack([points[:, :2], np.ones(len(points))]) @ np.linalg.inv(corners)
            depth = np.maximum(depth, np.where(weights.min(axis=1) >= 0, weights @ triangle[:, 2] - points[:, 2], 0))
    return depth


def test_the_viewer_shows_the_model_and_every_control_changes_it(hullwright, visit):
    # A torus with one face missing has a defect to show.
    Path(f"{NAME}.obj").write_text("\n".join((ROOT / "models/torus.obj").read_text().splitlines()[:-40]))
    hullwright("view", f"{NAME}.obj", "-a", "swift-cresting,compact", "-o", "view.html")
    page = visit("view.html")
    assert page.inner_text("h1") == NAME
    first = canvas(page)
    left, right = map(covered, halves(first))
    assert 0.1 < left.mean() < 0.7 and right.mean() == pytest.approx(left.mean(), rel=0.02)
    assert not left[left.shape[0] // 2, left.shape[1] // 2], "the hole is open"
    assert len(np.unique(first[covered(first)] // 64, axis=0)) > 6

    for control in ["#hulls", "#reflex", "#defects"]:
        page.check(control)
        assert not np.array_equal(canvas(page), first), control
        page.uncheck(control)
    for control, value in [("#explode", "0.5"), ("#level", "1")]:
        rest = page.input_value(control)
        page.fill(control, value)
        assert (canvas(page) != first).any(), control
        page.fill(control, rest)
    assert (canvas(page) == first).all()

    box = page.locator("canvas").bounding_box()
    y, x = np.argwhere(left)[left.sum() // 3].tolist()
    page.mouse.click(box["x"] + x, box["y"] + y)
    canvas(page)
    assert f"{NAME}, piece" in page.inner_text("#figures")

    page.mouse.down()
    page.mouse.move(box["x"] + x + 40, box["y"] + y + 60)
    page.mouse.up()
    turned = [covered(half).mean() for half in halves(canvas(page))]
    assert turned[0] != pytest.approx(left.mean(), rel=0.03) and turned[1] == pytest.approx(turned[0], rel=0.02)
    page.mouse.wheel(0, 400)
    page.wait_for_timeout(300)
    assert covered(canvas(page)).mean() < turned[0] / 2
    page.click("#reset")
    assert (canvas(page) == first).all()


def test_the_viewer_plays_a_motion_with_its_closest_points(hullwright, visit):
    write_poses([(0, 0, 2.7 + n / 100) for n in range(300)])
    hullwright("view", ELL, ELL, "--poses", "poses.csv", "--solid", "-a", "compact", "-o", "motion.html")
    page = visit("motion.html")
    first = canvas(page)
    assert all(covered(half).any() for half in halves(first))
    assert page.locator(".panel circle").count() == 4 and page.inner_text("#gap") == "Pose 0: distance 0.7"
    page.click("#play")
    page.wait_for_function("document.getElementById('frame').valueAsNumber > 5")
    page.click("#play")
    assert (canvas(page) != first).any()


def test_reflex_edges_are_drawn_just_where_a_ray_can_reach_them(hullwright, visit):
    hullwright("view", "cup", "-o", "cup.html")
    page = visit("cup.html")
    page.check("#reflex")
    image = canvas(page)
    cup = trimesh.load_mesh(ROOT / "models/cup.obj")
    to_screen = np.reshape(page.evaluate("[...stage.camera.toScreen(stage.box(0), 0).toFloat64Array()]"), (4, 4)).T
    seen = trimesh.transform_points((cup.vertices - cup.bounds.mean(axis=0)) / cup.scale, to_screen)

    edges = seen[cup.face_adjacency_edges[~cup.face_adjacency_convex & (cup.face_adjacency_angles > 1e-3)]]
    points = np.concatenate([np.linspace(a, b, 2 + int(np.linalg.norm((a - b)[:2]) / 3)) for a, b in edges])
    depth = cover_depth(points, seen[cup.faces])
    # What lies less than a pixel behind an outline may be drawn or not.
    beside = np.min([depth, *(cover_depth(points + [x, y, 0], seen[cup.faces]) for x in [-1, 1] for y in [-1, 1])], axis=0)
    ink = np.argwhere(inked(image, [0, 0, 0], within=70))[:, ::-1] + 0.5
    # An edge may be hidden but for its end.
    visible = points[(depth < 1e-3) & (KDTree(seen).query(points)[0] > 1e-6), :2]
    assert len(visible) > 300 and (beside > 3).sum() > 300
    assert KDTree(ink).query(visible)[0].max() < 1.5, "a visible edge drops out"
    assert KDTree(points[beside < 1, :2]).query(ink)[0].max() < 2, "a hidden edge shows through"


@pytest.mark.parametrize("flags", [[], ["--solid"]], ids=["patches", "cells"])
@ONE_WIDTH
def test_marks_and_closest_points_explode_with_their_pieces(hullwright, visit, flags):
    # The parts are far apart, so that whatever stayed behind would hang in empty space.
    ell = trimesh.load_mesh(ELL).triangles
    write_soup("a.stl", [ell, ell + [40, 0, 0], cube(0, 20, 0, side=3), cube(3, 23, 3, side=3)])
    write_soup("b.stl", [cube(0, 0, 0, side=3), cube(30, 0, 0, side=3)])
    hullwright("view", "a.stl", "b.stl", "--pose=0,-9,0", *flags, "-o", "view.html")
    page = visit("view.html")
    page.fill("#explode", "1")
    to_model = ndimage.distance_transform_edt(~covered(canvas(page)))
    corner = in_window(page, np.zeros(2))
    for circle in page.locator(".panel circle").all():
        box = circle.bounding_box()
        assert to_model[int(box["y"] + box["height"] / 2 - corner[1]), int(box["x"] + box["width"] / 2 - corner[0])] < 3
    assert page.locator(".panel circle").count() == 2
    for control, colour in [("#reflex", [0, 0, 0]), ("#defects", [235, 0, 220])]:
        page.check(control)
        image = canvas(page)
        to_model = to_model if control == "#reflex" else ndimage.distance_transform_edt(~covered(unmarked(page)))
        assert inked(image, colour, within=70).any() and to_model[covered(image)].max() < 6, control


@ONE_WIDTH
def test_two_models_explode_away_from_each_other(hullwright, visit):
    # Were each to swell about its own centre, their inner cubes would meet.
    write_soup("pair.stl", [cube(-4, 0, 0), cube(4, 0, 0)])
    hullwright("view", "pair.stl", "pair.stl", "--pose=16,0,0", "-o", "view.html")
    page = visit("view.html")
    page.fill("#explode", "1")
    assert ndimage.label(covered(canvas(page)))[1] == 4


@ONE_WIDTH
def test_each_kind_of_defect_has_its_own_colour_count_and_switch(hullwright, visit):
    write_all_defects("flawed.stl")
    found = json.loads(hullwright("inspect", "flawed.stl", "--json"))
    hullwright("view", "flawed.stl", "-o", "view.html")
    page = visit("view.html")
    page.check("#defects")
    settle(page)
    rows = page.locator("#kinds label").all()
    counts = {kind[:3]: found[kind] for kind in found["examples"]}
    assert len(rows) == 9 and {noun[:3]: int(count) for count, noun, _ in (row.inner_text().split() for row in rows)} == counts
    colours = [[int(x) for x in re.findall(r"\d+", row.locator("i").get_attribute("style"))] for row in rows]
    assert not any(inked(image, colour).any() for image in [unmarked(page)] for colour in colours)
    for row in rows:
        row.click()
        image = canvas(page)
        assert [inked(image, colour).any() for colour in colours] == [other is row for other in rows], row.inner_text()
        row.click()


@ONE_WIDTH
def test_a_hidden_defect_is_faint(hullwright, visit):
    write_soup("box.stl", [cube(0, 0, 0), cube(0, 0, 0, side=0.5)[:1]])
    hullwright("view", "box.stl", "-o", "view.html")
    page = visit("view.html")
    page.check("#defects")
    change = np.abs(canvas(page) - unmarked(page)).max(axis=2)
    assert (change > 25).sum() > 200 and change.max() < 255 / 2


def test_zoom_goes_towards_the_pointer_and_turning_keeps_what_is_in_view(hullwright, visit):
    write_soup("pair.stl", [cube(0, 0, 0), cube(30, 0, 0)])
    hullwright("view", "pair.stl", "-o", "view.html")
    page = visit("view.html")
    mask = covered(canvas(page))
    before = extent(ndimage.label(mask)[0] == 1)
    pointer, middle = before.mean(axis=0).round(), np.array(mask.shape[::-1]) / 2
    page.mouse.move(*in_window(page, pointer))
    page.mouse.wheel(0, -900)
    page.wait_for_function("stage.camera.zoom > 1")
    after = extent(covered(canvas(page)))
    assert np.ptp(after, axis=0).min() > 2.5 * np.ptp(before, axis=0).min() and after.mean(axis=0) == pytest.approx(pointer, abs=6)

    page.keyboard.down("Shift")
    page.mouse.down()
    page.mouse.move(*in_window(page, middle))
    page.mouse.up()
    page.keyboard.up("Shift")
    panned = canvas(page)
    page.mouse.down()
    page.mouse.move(*in_window(page, middle + [120, 30]), steps=2)
    page.mouse.up()
    turned = canvas(page)
    assert (turned != panned).any() and extent(covered(turned)).mean(axis=0) == pytest.approx(middle, abs=np.ptp(after, axis=0).max() / 2)


@ONE_WIDTH
def test_a_pinch_zooms_towards_the_fingers(hullwright, visit):
    write_soup("pair.stl", [cube(0, 0, 0), cube(10, 0, 0)])
    hullwright("view", "pair.stl", "-o", "view.html")
    page = visit("view.html")
    before = extent(ndimage.label(covered(canvas(page)))[0] == 1)
    x, y = in_window(page, before.mean(axis=0))
    touch(page, [[x, y - 20], [x, y + 20]], [[x, y - 40], [x, y + 40]])
    after = extent(covered(canvas(page)))
    assert after == pytest.approx(2 * before - before.mean(axis=0), abs=4)


@ONE_WIDTH
def test_the_keyboard_works_the_view_and_the_controls(hullwright, visit):
    hullwright("view", ELL, "-o", "view.html")
    page = visit("view.html")
    first = canvas(page)
    for key, undo in [("ArrowLeft", "0"), ("Shift+ArrowUp", "0"), ("+", "-"), ("r", "r"), ("e", "E"), ("[", "]"), ("Enter", "Escape")]:
        page.keyboard.press(key)
        assert (canvas(page) != first).any(), key
        page.keyboard.press(undo)
        assert (canvas(page) == first).all(), undo
    page.press("#explode", "ArrowRight")
    assert page.input_value("#explode") == "0.01", "a slider keeps its own keys"


def test_no_text_covers_the_model_or_widens_the_page(hullwright, visit):
    name = "a_long_name" * 12 + ".stl"
    write_all_defects(name)
    hullwright("view", name, name, "-a", "swift-cresting,parallel", "-o", "view.html")
    page = visit("view.html")
    page.check("#defects")
    settle(page)
    for key in ["Enter", *"+" * 5]:
        page.press("#panels", key)
    model, (left, top) = covered(canvas(page)), in_window(page, np.zeros(2))
    axes = [("x", "width", left), ("y", "height", top)]
    for text in page.locator(".panel p, #notes, #legend, header, footer").all():
        box = text.bounding_box()
        x, y = (slice(*np.maximum([box[at] - edge + 1, box[at] - edge + box[size] - 1], 0).astype(int)) for at, size, edge in axes)
        assert model.any() and not model[y, x].any(), text.inner_text()
    assert name[:-4] in page.inner_text("#figures")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    for button, text in [("#deselect", "#figures"), ("#dismiss", "#hint"), ("#legend summary", "#kinds")]:
        page.click(button)
        expect(page.locator(text)).to_be_hidden()
    assert canvas(page).size > 4 * model.size
    page.click("#help")
    expect(page.locator("#hint")).to_be_visible()


@ONE_WIDTH
def test_idle_controls_are_off_and_the_foot_tells_touching_from_overlapping(hullwright, visit):
    write_soup("small.stl", [cube(0, 0, 0, side=0.5)])
    write_soup("large.stl", [cube(0, 0, 0, side=4)])
    for models, pose, relation, depth, move in [
        (["large.stl", "small.stl"], "0,0,2.25", "touching", 0, None),
        (["large.stl", "small.stl"], "-2,1,0", "overlapping", 0.25, "-0.25, 0, 0"),
        (["large.stl", "small.stl"], "0,1,0", "overlapping, with the second inside the first", 1.25, "0, 1.25, 0"),
        (["small.stl", "large.stl"], "0,0,-1", "overlapping, with the first inside the second", 1.25, "0, 0, -1.25"),
    ]:
        hullwright("view", *models, f"--pose={pose}", "--solid", "-o", "view.html")
        page = visit("view.html")
        figures = f". The depth is {depth}, and a move of ({move}) frees the second." if depth else ""
        expect(page.locator("#gap")).to_have_text(f"Pose 0: {relation}{figures}")
        assert page.locator(".panel .arrowhead").count() == 2 - page.locator(".panel circle").count() == int(depth > 0)
    settle(page)
    idle = page.eval_on_selector_all("header :disabled", "all => all.map(one => one.id)")
    assert idle == ["hulls", "reflex", "defects", "explode", "level"]
    expect(page.locator("#frame")).to_be_hidden()


@ONE_WIDTH
def test_a_depth_that_is_not_settled_is_given_between_its_bounds(hullwright, visit):
    write_poses([(0.3, 0.2, 0.1)])
    found = json.loads(hullwright("query", "depth", ELL, ELL, "--poses", "poses.csv", "--json"))[0]
    hullwright("view", ELL, ELL, "--poses", "poses.csv", "-o", "view.html")
    page = visit("view.html")
    expect(page.locator("#gap")).to_contain_text("Pose 0: overlapping. The depth is between")
    _, low, high, *move = map(float, re.findall(r"-?\d+(?:\.\d+)?(?:e-\d+)?", page.inner_text("#gap")))
    assert low <= found["depth_lower_bound"] < found["depth"] <= high
    expected = [found[name] for name in ("depth_lower_bound", "depth", "move_x", "move_y", "move_z")]
    assert [low, high, *move] == pytest.approx(expected, abs=2e-3)


def test_the_slider_is_steady_through_contact_and_a_button_finds_the_deepest_pose(hullwright, visit):
    write_soup("small.stl", [cube(0, 0, 0, side=0.5)])
    write_soup("large.stl", [cube(0, 0, 0, side=4)])
    write_poses([(0, 0, 0.5 + abs(n - 12) / 4) for n in range(16)])
    hullwright("view", "large.stl", "small.stl", "--poses", "poses.csv", "-o", "view.html")
    page = visit("view.html")
    settle(page)

    def layout() -> list[dict]:
        return [page.locator(name).bounding_box() for name in ("#frame", "#plot", "canvas")]

    first, texts = layout(), []
    slider = first[0]
    page.mouse.move(slider["x"] + 1, middle := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    for x in np.linspace(1, slider["width"] - 1, 24):
        page.mouse.move(slider["x"] + x, middle)
        settle(page)
        texts.append(page.inner_text("#gap"))
        assert layout() == first and not cut_off(page), texts[-1]
    page.mouse.up()
    assert len(set(texts)) == 16 and {"Pose 4: distance 0.25", "Pose 5: touching"} < set(texts)
    page.click("#play")
    assert layout() == first
    page.get_by_text("Go to deepest").click()
    expect(page.locator("#gap")).to_contain_text("Pose 12: overlapping, with the second inside the first. The depth is 1.75,")
    expect(page.locator("#play")).to_have_text("Play")


@ONE_WIDTH
def test_keys_work_after_a_control_has_been_clicked(hullwright, visit):
    write_poses([(0, 0, 3 + n / 10) for n in range(9)])
    hullwright("view", ELL, ELL, "--poses", "poses.csv", "-o", "view.html")
    page = visit("view.html")
    settle(page)
    values = "[...document.querySelectorAll('header input, select')].map(one => [one.value, one.checked])"
    for control in ["#up", "#explode", "#level", "#frame", "#hulls", "#reset"]:
        for key, effect in [("ArrowLeft", "`${stage.camera.turn}`"), ("+", "stage.camera.zoom"), (" ", "!playback")]:
            page.click(control)
            if control == "#up":
                # This closes its list.
                page.keyboard.press("Escape")
            expect(page.locator(control)).to_be_focused()
            before, settings = page.evaluate(effect), page.evaluate(values)
            page.keyboard.press(key)
            assert page.evaluate(effect) != before and page.evaluate(values) == settings, (control, key)
        page.click("#previous")
    page.click("#explode")
    for key in ["Tab", "Shift+Tab", "Home", "ArrowRight"]:
        page.keyboard.press(key)
    assert page.input_value("#explode") == "0.01", "a slider that is reached with Tab keeps its own keys"


@ONE_WIDTH
def test_a_tapped_piece_stays_in_sight_beside_its_figures(hullwright, visit):
    write_soup("cube.stl", [cube(0, 0, 0)])
    hullwright("view", "cube.stl", "-o", "view.html")
    page = visit("view.html")
    settle(page)
    picture = page.locator("canvas").bounding_box()
    touch(page, [[195, picture["y"] + picture["height"] / 2]])
    expect(page.locator("#figures")).to_be_visible()
    assert page.locator("canvas").bounding_box() == picture
    assert page.locator("#selection").bounding_box()["y"] >= picture["y"] + picture["height"]
    page.dblclick("#deselect")
    expect(page.locator("#hint")).to_be_visible()

    # With no hint to replace, the figures take the foot of the picture. Only the cube's tip shows there.
    page.click("#dismiss")
    top, bottom = extent(mask := covered(canvas(page)))[0, 1], len(mask)
    page.evaluate("pixels => (stage.camera.pan(0, pixels / reach(stage.box(0))), redraw())", int(bottom - top - 20))
    touch(page, [in_window(page, np.argwhere(covered(canvas(page)))[:, ::-1].mean(axis=0))])
    expect(page.locator("#figures")).to_be_visible()
    assert len(mask := covered(canvas(page))) < bottom and mask.sum() > 200


@ONE_WIDTH
def test_the_page_says_that_it_is_loading_and_outlives_its_webgl_context(hullwright, visit):
    hullwright("view", ELL, "-o", "view.html")
    text = Path("view.html").read_text()
    Path("half-loaded.html").write_text(text[: text.index('"bodies"')])
    expect(visit("half-loaded.html").get_by_text("Loading")).to_be_visible()

    page = visit("view.html")
    page.check("#reflex")
    first = canvas(page)
    for recover in [lambda: page.evaluate("loser.restoreContext()"), lambda: page.click("#restore")]:
        page.evaluate(
            "(window.loser = document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context')).loseContext()"
        )
        expect(page.get_by_text("context was lost")).to_be_visible()
        recover()
        assert (canvas(page) == first).all()


@ONE_WIDTH
def test_the_chosen_axis_points_up(hullwright, visit):
    # A large cube at the foot of the y axis, and a small one high on it.
    write_soup("tower.stl", [cube(0, 0, 0, side=2), cube(0, 12, 0)])
    hullwright("view", "tower.stl", "--up", "-y", "-o", "view.html")
    page = visit("view.html")

    def small_from_large() -> np.ndarray:
        labels = ndimage.label(covered(canvas(page)))[0]
        small, large = sorted([labels == 1, labels == 2], key=np.sum)
        step = extent(small).mean(axis=0) - extent(large).mean(axis=0)
        return step / np.linalg.norm(step)

    assert small_from_large() == pytest.approx([0, 1], abs=0.02)
    page.select_option("#up", "y")
    assert small_from_large() == pytest.approx([0, -1], abs=0.02)
    page.press("#panels", "ArrowLeft")
    assert small_from_large() == pytest.approx([0, -1], abs=0.02), "it stays up in a turn"
    page.select_option("#up", "z")
    assert abs(small_from_large()[0]) > 0.3


def test_points_are_blue_inside_and_red_outside(hullwright, visit):
    np.save("scan.npy", np.concatenate([trimesh.creation.icosphere(3, radius).vertices for radius in (0.5, 1.5)]))
    hullwright("view", "sphere@16", "--points", "scan.npy", "-o", "scan.html")
    page = visit("scan.html")
    expect(page.locator(".scale")).to_have_text(re.compile(r"−0\.5\d* inside\s+0\.5\d*, ringed"))
    red, green, blue = np.moveaxis(halves(canvas(page))[1][..., :3], -1, 0)
    assert (red > 3 * green).sum() > 50 and (blue > 3 * red).sum() > 50


def test_an_assemblys_overlaps_show_through_its_parts(hullwright, visit):
    Path("parts.csv").write_text("body,model,tx\nblock,box:4 4 4,0\nball,sphere:1,0\nfar,box:4 4 4,6\n")
    hullwright("view", "parts.csv", "--fit", "-o", "parts.html")
    page = visit("parts.html")
    whole = canvas(page)
    assert (whole[..., 0] > 3 * whole[..., 2]).sum() > 50
    page.click("#next")
    expect(page.locator("#gap")).to_have_text(re.compile(r"1\. block and ball overlap, 2\.000 thick"))
    assert covered(canvas(page)).sum() < 0.7 * covered(whole).sum()


def test_the_error_of_hulls_is_red_where_they_bridge_a_hole(hullwright, visit):
    hullwright("view", "torus", "--max-hulls", 1, "-o", "hulls.html")
    page = visit("hulls.html")
    expect(page.locator(".scale")).to_have_text(re.compile(r"0\s+0\.\d+, ringed"))
    expect(page.locator("circle.worst")).to_have_count(1)
    red, green, blue = np.moveaxis(canvas(page)[..., :3].astype(int), -1, 0)
    # No colour of the palette has so little of both green and blue.
    assert 1e-4 < ((red > 90) & (green < 0.3 * red) & (blue < 0.3 * red)).mean() < 0.02
    ring = page.locator("circle.worst").bounding_box()
    page.mouse.click(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    expect(page.locator("#figures")).to_contain_text(re.compile(r"Hull: [1-6]\d vertices, volume [\d.]+, error at most 0\.\d+"))
