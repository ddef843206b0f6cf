"""The report, driven in Chromium, and its tables, set by pdflatex."""

import csv
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import BINARY, ROOT
from scipy import stats

NAME = "<b>a&b<"
ODD_NAMES = ["ложка 匙", "é$50%_x^{~}#[|", "W" * 40 + "_a_long_name" * 5]
EXPERIMENTS = {
    "sweep": "models = 'spoon'\nalgorithms = ['face-cutoff', 'swift-bfs']\ncutoffs = [4, 24, 48, 64, 96, 'auto']\n"
    "tolerances = [1e-6, 1e-3]\ntrials = 2",
    "speed": "models = ['ell@1', 'bracket']\nalgorithms = ['compact', 'triangles', 'swift-bfs']\nqueries = ['distance', 'tolerance']\n"
    "workloads = ['far', 'mixed']\npartner = 'ell@1'\nposes = 5\nrepeats = 1\ntrials = 3",
    "имена": f"models = {[f'{name}.obj' for name in ODD_NAMES]}\nalgorithms = ['swift-bfs', 'fewest']\ntrials = 1",
}
RELEASED = ["counts", "timings", "bsp", "scenes", "boxes", "trials"]
EVERY_FOLDER = ["main", *EXPERIMENTS, *RELEASED]

# Each of these scripts lists the faults that it finds.
PLOT_FAULTS = """() => [...document.querySelectorAll("figure > svg")].flatMap(svg => {
    const box = node => node.getBoundingClientRect(), faults = [], texts = [...svg.querySelectorAll("text")];
    const holds = (a, b, slack) => Math.max(a.left - b.left, b.right - a.right, a.top - b.top, b.bottom - a.bottom) <= slack;
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    for (const [at, text] of texts.entries()) {
        const size = parseFloat(getComputedStyle(text).fontSize) * box(svg).width / svg.viewBox.baseVal.width;
        if (size < 11) faults.push(`${text.textContent} is ${size} px`);
        if (!holds(box(svg), box(text), 1)) faults.push(`${text.textContent} is cut off`);
        for (const other of texts.slice(0, at))
            if (overlap(box(text), box(other))) faults.push(`${text.textContent} is over ${other.textContent}`);
    }
    for (const mark of svg.querySelectorAll(".marks > [stroke-width='1.5'], .marks > [stroke='#fff']"))
        if (mark.getAttribute("d") && !holds(box(svg.querySelector(".axes")), box(mark), 1)) faults.push("a mark is outside the axes");
    return faults.map(fault => `${svg.querySelector("title").textContent}: ${fault}`);
})"""
CUT_TABLES = """() => [...document.querySelectorAll("table")]
    .filter(table => table.getBoundingClientRect().right > document.querySelector("main").getBoundingClientRect().right)
    .map(table => table.parentNode.ariaLabel)"""
LOST_COLUMNS = """() => [...document.querySelectorAll(".scroll")].filter(frame => {
    frame.scrollLeft = 1e4;
    const [view, first, last] = [frame, ...frame.querySelectorAll("tbody tr:first-child > :is(:first-child, :last-child)")]
        .map(node => node.getBoundingClientRect());
    return Math.abs(first.left - view.left) > 1 || last.left < first.right - 1 || last.right > view.right + 1;
}).map(frame => frame.ariaLabel)"""


@pytest.fixture(scope="module")
def results(request, tmp_path_factory):
    """Gives a result folder by name, made when it is first asked for."""
    home = tmp_path_factory.mktemp("reports")
    for name in ODD_NAMES:
        shutil.copy(ROOT / "tests/released/ell.obj", home / f"{name}.obj")

    def folder(name):
        if name == "main":
            return request.getfixturevalue("main_job")
        if (home / name).exists():
            return home / name
        if name in RELEASED:
            shutil.copytree(ROOT / "tests/released" / name, home / name)
            subprocess.run([BINARY, "report", name], cwd=home, check=True)
        else:
            (home / f"{name}.toml").write_text(EXPERIMENTS[name])
            subprocess.run([BINARY, "run", f"{name}.toml", "-o", name], cwd=home, check=True)
        return home / name

    return folder


@pytest.fixture
def unfolded(visit):
    """Opens a report, with all of its details."""

    def open_file(name):
        page = visit(name)
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        return page

    return open_file


def table(page, title):
    """Its rows, each by heading, and with whether it is marked as the best."""
    frame = page.get_by_role("region", name=title, exact=True)
    header = frame.locator("thead th").all_inner_texts()
    rows = frame.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...[...row.cells].map(cell => cell.textContent), getComputedStyle(row).fontWeight > 500])"
    )
    return [dict(zip([*header, "best"], row)) for row in rows]


def numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*(?:e-?\d+)?", text)]


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, Path(download.value.path()).read_text()


def assert_compiles_and_fits(latex, folder, options="a4paper"):
    (folder / "tables.tex").write_text(latex)
    (folder / "paper.tex").write_text(rf"\documentclass[{options}]{{article}}\begin{{document}}\input{{tables}}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout
    log = (folder / "paper.log").read_text(errors="replace")
    assert re.findall(r"(?:Overfull|Float too large|Missing character).*", log) == []
    labels = re.findall(r"\\newlabel\{(tab:.*?)\}", (folder / "paper.aux").read_text())
    assert len(set(labels)) == latex.count(r"\begin{table}") > 0


def test_every_report_can_be_read(results, unfolded):
    for name in EVERY_FOLDER:
        page = unfolded(results(name) / "report.html")
        assert page.locator("#findings p").first.bounding_box()["y"] < 300, name
        assert not re.search(r"NaN|\binf\b|\(s\)[^\t\n:]|\b1 (trials|models|pieces|threads)", page.inner_text("main")), name
        assert page.locator("figure > svg").count() > 0, name
        assert page.evaluate(PLOT_FAULTS) == []
        assert page.evaluate(LOST_COLUMNS) == []
        width = page.viewport_size["width"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if width > 1000:
            assert page.evaluate("[...document.querySelectorAll('.scroll')].every(it => it.scrollWidth <= it.clientWidth)"), name


@pytest.mark.parametrize("visit", [688], ids=["A4 less its margins"], indirect=True)
def test_tables_print_whole(results, visit):
    for name in EVERY_FOLDER:
        page = visit(results(name) / "report.html")
        page.emulate_media(media="print")
        assert page.evaluate(CUT_TABLES) == []
        assert page.locator("button:visible").count() == 0


@pytest.mark.parametrize("name", EVERY_FOLDER)
def test_latex_compiles_and_fits_a4(results, name, tmp_path):
    for options in ["a4paper", "a4paper,12pt"]:
        assert_compiles_and_fits((results(name) / "tables.tex").read_text(), tmp_path, options)


def test_latex_keeps_a_ratio_beside_its_test(results):
    counts, _ = (results("main") / "tables.tex").read_text().split("query-time:")
    assert counts.count("& Ratio to control & p") == counts.count("& Ratio to control") > 0


def test_times_and_findings_agree_with_scipy(results, unfolded):
    folder = results("speed")
    page = unfolded(folder / "report.html")
    passes = [row for row in csv.DictReader((folder / "speed.csv").open()) if row["query"] == "distance"]

    stored = [row for name in ["summary", "pooled"] for row in csv.DictReader((folder / f"speed-{name}.csv").open())]
    pooled = {(row.get("variant") or row["contender"], row["model"], row["workload"]): row for row in stored if row["query"] == "distance"}

    def logs(variant, **scope):
        own = [row for row in passes if row["variant"] == variant and scope.items() <= row.items()]
        return np.array([np.mean([np.log(float(row["mean_us"])) for row in own if row["trial"] == trial]) for trial in "012"])

    def assert_shows(cell, sample):
        assert numbers(cell) == pytest.approx(np.exp([sample.mean(), *stats.ttest_1samp(sample, 0).confidence_interval()]), rel=0.006)

    overall = table(page, "Distance queries over 2 models")
    of_model = [row for row in table(page, "Distance queries on bracket") if row["Workload"] == "far"]
    for rows, scope in [(overall, {}), (of_model, {"model": "bracket", "workload": "far"})]:
        samples = {row["Algorithm"]: logs(row["Algorithm"], **scope) for row in rows}
        assert len(samples) == 3
        assert [row["Algorithm"] for row in rows if row["best"]] == [min(samples, key=lambda name: samples[name].mean())]
        for row in rows:
            assert_shows(row["Time (µs)"], samples[row["Algorithm"]])
            if row["Algorithm"] != "triangles":
                stored = pooled[row["Algorithm"], scope.get("model", ""), scope.get("workload", "")]
                ratio = np.exp((samples[row["Algorithm"]] - samples["triangles"]).mean())
                assert numbers(row["Ratio to control"])[0] == pytest.approx(ratio, rel=0.006)
                assert numbers(row["p"])[0] == pytest.approx(float(stored["ratio_p_holm"]), abs=0.006)
    assert [row["Wrong answers"] for row in overall] == ["0", "Not checked", "0"]

    # The finding says yes just when some table has a significant ratio, and then it names that contender.
    differing = {name for (name, *_), row in pooled.items() if float(row["ratio_p_holm"] or 1) < 0.05}
    finding = page.locator("#findings p").filter(has_text="Distance queries:").inner_text()
    assert ("The largest difference" in finding) == bool(differing) and all(name in finding for name in differing)
    terms = page.locator("dt").all_inner_texts()
    assert {"Control:", "Partner:", "Within:", "Workload far:", "swift-bfs:", "Time (µs):", "Node pairs:"} <= set(terms)


def test_intervals_are_drawn_whole(results, unfolded):
    """Two trials give very wide intervals. On a logarithmic axis each has its dot in the middle, unless it was clipped."""
    page = unfolded(results("timings") / "report.html")
    marks = page.locator("figure").filter(has_text="Time a query").locator(".marks path")
    paths = [numbers(path) for path in marks.evaluate_all("paths => paths.map(path => path.getAttribute('d'))")]
    assert len(paths) == 12
    for (low, _, high, _), (dot, *_) in zip(paths[::2], paths[1::2]):
        assert low < dot == pytest.approx((low + high) / 2, abs=0.11)
    assert "Every trial had the same poses" in page.inner_text("#findings")


def test_counts_show_the_best_and_tell_tolerances_apart(results, unfolded):
    page = unfolded(results("sweep") / "report.html")
    rows = table(page, "Piece counts on spoon")
    least = min(numbers(row["Pieces"])[0] for row in rows)
    best = [row for row in rows if row["best"]]
    assert {numbers(row["Pieces"])[0] for row in best} == {least}
    assert any(f"come from {row['Algorithm']}:" in page.inner_text("#findings") for row in best)
    texts = page.locator("figure").filter(has_text="against evenness").locator("text").all_text_contents()
    assert {"face-cutoff t=1e-6", "face-cutoff t=1e-3"} <= set(texts) and texts.count("auto") == 2
    page = unfolded(results("имена") / "report.html")
    assert "fewest (2)" in page.locator("figure text").all_text_contents()


def test_each_plot_and_table_saves_to_stand_alone(results, unfolded, tmp_path):
    for name in ["main", "имена"]:
        page = unfolded(results(name) / "report.html")
        files = page.locator("button").evaluate_all("buttons => buttons.map(button => button.dataset.name)")
        assert len(set(files)) == len(files) > 10
    file, text = saved(page, page.get_by_text("Save SVG").first)
    shown = [line.text for line in ElementTree.fromstring(text).findall(".//{*}text")]
    assert file == "имена-piece-count-on-ложка-匙.svg"
    assert shown[0] == "Piece count on ложка 匙" and " ".join(shown).endswith("Data: имена, 1 trial.")
    assert saved(page, page.get_by_text("Save Markdown").nth(1))[1].startswith("### Piece counts on ложка 匙")
    assert_compiles_and_fits(saved(page, page.get_by_text("Save LaTeX").nth(1))[1], tmp_path)


def test_the_main_jobs_report_has_every_kind_of_plot(main_job, visit):
    page = visit(main_job / "report.html")
    text = page.locator("main").text_content()
    assert all(words in text for words in ["Piece count on", "Piece size on", "against evenness", "Time a query (µs)", "Scaling"])
    assert page.locator(".pictures figure").count() >= 9 and page.locator("#findings h3").count() == 4


def test_details_are_folded_and_a_long_table_keeps_its_headings(main_job, visit):
    page = visit(main_job / "report.html")
    assert page.evaluate("document.documentElement.scrollHeight") < 12_000
    page.set_viewport_size({"width": page.viewport_size["width"], "height": 200})
    frame = page.locator(".scroll").first
    frame.evaluate("frame => frame.scrollTop = 1e4")
    assert frame.evaluate("frame => frame.scrollTop") > 0
    assert frame.locator("thead").bounding_box()["y"] == pytest.approx(frame.bounding_box()["y"], abs=2)


def test_names_show_as_typed(hullwright, unfolded):
    for name in [NAME, "50%_x"]:
        shutil.copy(ROOT / "models/spoon.obj", f"{name}.obj")
    hullwright("trials", f"{NAME}.obj", "50%_x.obj", "-n", 3, "-o", "results")
    page = unfolded("results/report.html")
    assert NAME in page.inner_text("main") and "50%_x" in page.inner_text("main") and page.locator("b").count() == 0
    hullwright("decompose", f"{NAME}.obj", "-o", "picture.svg")
    assert ElementTree.parse("picture.svg").find("{*}title").text == NAME
