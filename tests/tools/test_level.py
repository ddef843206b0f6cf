"""The view of a level, driven in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import Page, expect
from test_viewer import NAME, ONE_WIDTH, canvas, cut_off, extent, inked, settle, touch

PORTAL = [230, 159, 0]


def is_kept(image: np.ndarray) -> np.ndarray:
    return image[..., 2] > image[..., 0] + 50


def pane(page: Page, name: str) -> np.ndarray:
    image, whole, box = canvas(page), page.locator("canvas").bounding_box(), page.locator(name).bounding_box()
    x, y = round(box["x"] - whole["x"]), round(box["y"] - whole["y"])
    return image[y : y + int(box["height"]), x : x + int(box["width"])]


def kept_count(page: Page) -> int:
    canvas(page)
    found = re.match(r"([\d,]+) of", page.inner_text("#figures"))
    return int(found[1].replace(",", "")) if found else 0


def test_the_page_culls_as_the_command_does_wherever_the_eye_goes(hullwright, visit):
    hullwright("view", "rooms@2", "--portals", "-o", "level.html")
    page = visit("level.html")
    settle(page)
    box, counts = page.locator("#plan").bounding_box(), set()

    def check() -> None:
        count, eye = kept_count(page), page.input_value("#eye")
        assert count == len(hullwright("bsp", "visible", "rooms@2", f"--eye={eye}").split()) - 1, eye
        assert page.locator("#plan").bounding_box() == box and not cut_off(page)
        counts.add(count)

    check()
    corner, size = np.array([[box["x"], box["y"]], [box["width"], box["height"]]])
    # Three rooms, a wall and the outside.
    for offset in [(-0.13, -0.25), (0.34, -0.13), (0.04, 0.11), (-0.1, 0.38), (-0.495, 0)]:
        spot = (corner + size / 2 + size.min() * np.array(offset)).tolist()
        page.mouse.click(*spot)
        check()
        dot = page.locator("#marker circle").bounding_box()
        assert np.allclose([dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2], spot, atol=2)
    expect(page.locator("#figures")).to_contain_text("outside the level's box")
    assert len(counts) >= 4


@ONE_WIDTH
def test_portals_and_culled_faces_are_drawn_and_can_be_hidden(hullwright, visit):
    hullwright("convert", "rooms@2", "-o", f"{NAME}.obj")
    hullwright("view", f"{NAME}.obj", "--portals", "-o", "level.html")
    page = visit("level.html")
    expect(page.locator("h1")).to_have_text(NAME)
    plan = pane(page, "#plan")
    assert 200 < is_kept(plan).sum() < (plan[..., 3] > 0).sum() / 3
    assert inked(plan, PORTAL, within=45).sum() > 20
    # With no roof, only the sky is empty: a face that was wrongly culled would leave a hole.
    sight = pane(page, "#sight")
    assert (sight[len(sight) * 6 // 10 : -1, 1:-1, 3] == 255).all()

    page.uncheck("#portals")
    assert not inked(pane(page, "#plan"), PORTAL, within=45).any()
    page.uncheck("#culled")
    assert (pane(page, "#plan")[..., 3] > 0).sum() < (plan[..., 3] > 0).sum() / 2


@ONE_WIDTH
def test_the_eye_walks_rises_and_is_typed(hullwright, visit):
    hullwright("view", "rooms@1", "--eye=5,5,-0.5", "-o", "level.html")
    page = visit("level.html")
    expect(page.locator("#figures")).to_contain_text("inside the solid")

    def eye() -> np.ndarray:
        canvas(page)
        return np.array(page.input_value("#eye").split(","), dtype=float)

    page.keyboard.press("ArrowUp")
    step = eye() - [5, 5, -0.5]
    assert np.allclose([np.hypot(*step[:2]), step[2]], [0.34, 0], atol=0.01)
    page.locator("#height").fill("1.25")
    assert eye()[2] == 4
    page.fill("#eye", "12 12 -3")
    assert kept_count(page) == len(hullwright("bsp", "visible", "rooms@1", "--eye=12,12,-3").split()) - 1
    page.fill("#eye", "12,north")
    expect(page.locator("#eye:invalid")).to_have_count(1)
    page.click("#reset")
    assert eye().tolist() == [5, 5, -0.5]


@ONE_WIDTH
def test_a_pinch_zooms_and_leaves_the_eye_where_it_is(hullwright, visit):
    hullwright("view", "rooms@1", "--portals", "-o", "level.html")
    page = visit("level.html")
    plan, sight, eye = pane(page, "#plan"), pane(page, "#sight"), page.input_value("#eye")

    def pinch(name: str, start: int, end: int) -> list[float]:
        """As real fingers do, one lands first and slips, and one lifts last and slips."""
        box = page.locator(name).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        spread = [[[x - half, y], [x + half, y]] for half in (start, end)]
        touch(page, [[x - start, y + 20]], [[x - start, y]], *spread, [[x - end, y]], [[x - end, y + 20]])
        return [x, y]

    middle = pinch("#plan", 80, 40)
    before, after = (np.ptp(extent(image[..., 3] > 0), axis=0) for image in (plan, pane(page, "#plan")))
    assert after == pytest.approx(before / 2, abs=4)
    assert page.input_value("#eye") == eye and (pane(page, "#sight") == sight).all()
    pinch("#sight", 30, 60)
    assert (pane(page, "#sight") != sight).any() and page.input_value("#eye") == eye
    assert page.evaluate("walker.focalLength") == pytest.approx(2, rel=0.02)
    touch(page, [middle])
    expect(page.locator("#eye")).not_to_have_value(eye)


@ONE_WIDTH
def test_keys_work_after_a_control_has_been_used(hullwright, visit):
    hullwright("view", "rooms@1", "--portals", "-o", "level.html")
    page = visit("level.html")
    for control, keys in [("#height", ["w"]), ("#height", ["ArrowUp"]), ("#portals", ["S"]), ("#eye", ["Enter", "d"])]:
        page.click(control)
        settle(page)
        before = np.array(page.input_value("#eye").split(","), dtype=float)
        for key in keys:
            page.keyboard.press(key)
        settle(page)
        step = np.array(page.input_value("#eye").split(","), dtype=float) - before
        assert np.allclose([np.hypot(*step[:2]), step[2]], [0.34, 0], atol=0.01), control
