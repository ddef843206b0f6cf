"""Partition trees beside higra's watershed, and their pages in Chromium."""

import csv
import io
import sys
from pathlib import Path

import higra
import numpy as np
import pytest
import trimesh
from conftest import ROOT
from PIL import Image
from playwright.sync_api import expect
from test_viewer import ONE_WIDTH, touch

sys.path.append(str(ROOT / "benches"))
from segment import gradient_graph, is_same_partition, iterated_watershed, read_labels

NAME = "<b>a&b<"


def tree_rows():
    return list(csv.DictReader(Path("out/tree.csv").open()))


@pytest.mark.parametrize("shape", [(90, 130), (1, 500), (500, 1), (480, 500)])
def test_every_layer_of_an_image_is_higras_watershed_of_the_one_below(hullwright, shape):
    # Whole numbers, so that both sides get the same differences, and so wide that no two neighbours' tie.
    image = np.random.default_rng(1).integers(0, 2**31, shape, dtype=np.int32)
    Image.fromarray(image).save("noise.tif")
    hullwright("segment", "noise.tif", "-o", "out")
    expected = iterated_watershed(*gradient_graph(image))
    rows = tree_rows()
    assert int(rows[-1]["layer"]) + 1 == len(expected)
    parents = np.array([int(row["parent"] or -1) for row in rows])
    found = [read_labels(Path(f"out/layer-{layer}.png")) for layer in range(len(expected))]
    assert all(is_same_partition(own, theirs) for own, theirs in zip(found, expected))
    assert all((parents[below] == above).all() for below, above in zip(found, found[1:]))
    assert np.bincount(np.concatenate(found)).tolist() == [int(row["size"]) for row in rows]


def test_with_ties_an_image_has_as_many_basins_as_higra_finds(hullwright):
    image = np.random.default_rng(2).integers(0, 6, (80, 100), dtype=np.uint8)
    Image.fromarray(image).save("flat.png")
    hullwright("segment", "flat.png", "-o", "out")
    assert read_labels(Path("out/layer-0.png")).max() == iterated_watershed(*gradient_graph(image))[0].max()


def test_every_layer_of_a_mesh_is_higras_on_trimeshs_angles(hullwright):
    mesh = trimesh.creation.icosphere(2)
    mesh.vertices *= np.random.default_rng(3).uniform(0.7, 1.3, (len(mesh.vertices), 1))
    mesh.export("lump.obj", digits=15)
    hullwright("segment", "lump.obj", "-o", "out")
    graph = higra.UndirectedGraph(len(mesh.faces))
    graph.add_edges(*mesh.face_adjacency.T)
    angles = np.degrees(mesh.face_adjacency_angles) * np.where(mesh.face_adjacency_convex, -1, 1)
    expected = iterated_watershed(graph, angles)
    assert len(expected) == int(tree_rows()[-1]["layer"]) + 1 > 2
    for layer, theirs in enumerate(expected):
        assert is_same_partition(np.loadtxt(f"out/layer-{layer}.csv", int, delimiter=",", skiprows=1)[:, 1], theirs)


def click_pixel(page, column, row, shape):
    box = page.locator("#picture").bounding_box()
    page.mouse.click(box["x"] + (column + 0.5) / shape[1] * box["width"], box["y"] + (row + 0.5) / shape[0] * box["height"])


def test_the_page_steps_through_layers_and_marks_as_the_command_does(hullwright, visit):
    shape, (column, row) = (40, 60), (31, 22)
    Image.fromarray(np.random.default_rng(4).integers(0, 256, (*shape, 3), dtype=np.uint8)).save(f"{NAME}.png")
    hullwright("segment", f"{NAME}.png", "-o", "out")
    rows = tree_rows()
    page = visit("out/index.html")
    expect(page.locator("h1")).to_have_text(NAME)
    click_pixel(page, column, row, shape)
    nodes, inked = [], []
    for layer in range(int(rows[-1]["layer"]) + 1):
        page.locator("#layer").fill(str(layer))
        nodes.append(read_labels(Path(f"out/layer-{layer}.png")).reshape(shape)[row, column])
        expect(page.locator("#figures")).to_contain_text(f"Region {nodes[-1]} of layer {layer}: {int(rows[nodes[-1]]['size']):,} pixels")
        shot = np.array(Image.open(io.BytesIO(page.locator("main").screenshot())).convert("RGB"))
        inked.append((shot == [255, 214, 0]).all(axis=2).sum())
    assert inked == sorted(inked, reverse=True) and inked[0] > 1000 and inked[-1] == 0

    for layer, name in [(0, '=a, "<b>"'), (2, "liver")]:
        page.locator("#layer").fill(str(layer))
        if layer:
            others = np.argwhere(
                np.isin(read_labels(Path("out/layer-2.png")), nodes) & ~np.isin(read_labels(Path("out/layer-0.png")), nodes)
            )
            click_pixel(page, *divmod(others[0, 0], shape[1])[::-1], shape)
        page.locator("#name").fill(name)
        page.keyboard.press("Enter")
    expect(page.locator("#marks li").first).to_contain_text('=a, "<b>"')
    with page.expect_download() as download:
        page.click("#save")
    marks = list(csv.DictReader(Path(download.value.path()).open()))
    assert [(int(mark["node"]), mark["name"]) for mark in marks] == [(nodes[0], '\'=a, "<b>"'), (nodes[2], "liver")]
    assert int(marks[1]["size"]) == int(rows[nodes[2]]["size"]) - int(rows[nodes[0]]["size"])

    hullwright("segment", f"{NAME}.png", "-o", "out", *page.inner_text("#flag").split())
    assert [mark["size"] for mark in marks] == [tree_rows()[int(mark["node"])]["size"] for mark in marks]
    page = visit("out/index.html")
    page.get_by_text("Unmark").first.click()
    expect(page.locator("#marks li")).to_have_text([f"{nodes[2]}: {int(rows[nodes[2]]['size']):,} pixelsUnmark"])

    page.locator("#layer").fill("0")
    page.locator("#zoom").fill("1")
    click_pixel(page, column, row, shape)
    expect(page.locator("#figures")).to_contain_text(f"Region {nodes[0]} of layer 0")


def open_noise(hullwright, visit, seed):
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 60), dtype=np.uint8)).save("noise.png")
    hullwright("segment", "noise.png", "-o", "out")
    return visit("out/index.html")


def test_marks_outlast_a_reload_and_a_double_click_counts_once(hullwright, visit):
    page = open_noise(hullwright, visit, 5)
    marks = page.locator("#marks li")
    for place, name in enumerate(["kidney", NAME, "liver"]):
        click_pixel(page, 5 + 25 * place, 20, (40, 60))
        page.fill("#name", name)
        page.dblclick("#marking button")
    expect(marks).to_have_count(3)
    texts = marks.all_text_contents()
    page.reload()
    expect(marks).to_have_text(texts)
    page.get_by_text("Unmark").first.dblclick()
    expect(marks).to_have_text(texts[1:])
    page.reload()
    expect(marks).to_have_text(texts[1:])

    open_noise(hullwright, visit, 6)
    expect(marks).to_have_count(0)


@ONE_WIDTH
def test_the_page_says_so_if_the_browser_will_not_keep_marks(hullwright, visit):
    page = open_noise(hullwright, visit, 5)
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })")
    page.reload()
    click_pixel(page, 5, 20, (40, 60))
    page.click("#marking button")
    expect(page.locator("#marks li")).to_have_count(1)
    expect(page.get_by_text("won't keep the marks")).to_be_visible()


@ONE_WIDTH
def test_a_pinch_zooms_the_image_towards_the_fingers(hullwright, visit):
    page = open_noise(hullwright, visit, 5)
    expect(page.locator("#picture")).to_have_css("width", "390px")
    y = page.locator("#frame").bounding_box()["y"] + 200
    touch(page, [[100, y - 30], [100, y + 30]], [[100, y - 60], [100, y + 60]])
    page.wait_for_function("document.getElementById('zoom').valueAsNumber > 0.9")
    box = page.locator("#picture").bounding_box()
    assert [box["x"], box["width"]] == pytest.approx([-100, 780], abs=10)


@pytest.mark.parametrize("visit", [1280], indirect=True)
def test_the_viewer_steps_through_a_meshs_parts(hullwright, visit):
    hullwright("segment", "spoon", "-o", "out")
    hullwright("view", "spoon", "--segment", "-o", "spoon.html")
    assert Path("spoon.html").read_text() == Path("out/index.html").read_text()
    layers = np.array([int(row["layer"]) for row in tree_rows()])
    page = visit("spoon.html")
    page.wait_for_selector("#notice", state="hidden")
    for level, count in enumerate(np.bincount(layers)[::-1]):
        page.locator("#level").fill(str(level))
        expect(page.locator(".panel span")).to_have_text(f"{count} part{'s' * int(count > 1)} in layer {layers[-1] - level}")
    page.locator("#level").fill("0")
    page.locator("#panels").press("Enter")
    expect(page.locator("#figures")).to_contain_text(f"spoon, part {len(layers) - 1}")
