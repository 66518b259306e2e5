"""The dashboard in Chromium, from file://."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from knowngood.evidence.records import Gpu
from tests.support import tools
from tests.support.results import CHROMIUM_FLAGS, MARKUP, THOUSAND, Checkout

MATRIX = {
    "framework": ["torch", "dynet"],
    "cuda": ["11.8", "12.4"],
    "gpu": ["cpu", "sm70", "sm80", "sm86", "sm89", "sm120"],
    "driver": ["any", 550],
}
PASSED, BROKE, UNTESTED = (f"torch-cuda11.8-{gpu}" for gpu in ("sm80", "sm86", "sm70"))
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        tools.apt("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    exclude = [{"framework": "dynet", "gpu": "sm70", "reason": MARKUP}]
    folder = tmp_path_factory.mktemp("lab")
    lab = Checkout(folder, MATRIX, registry="registry.example.org", exclude=exclude)
    lab.earlier = lab.release(BROKE)
    lab.edit()
    for cell in (PASSED, BROKE, UNTESTED, "torch-cpu"):
        lab.build(cell)
    lab.train("torch-cpu")
    lab.train(PASSED, losses=(4.0, 2.5, 1.0), seconds=42, epoch_seconds=31, log="epoch 1 done")
    texts = dict.fromkeys(("reason", "fix", "stack", "replay", "runner", "log"), MARKUP)
    gpus = (Gpu(MARKUP, "sm86"),)
    lab.train(BROKE, "failed", **texts, lines=(MARKUP,), gpus=gpus, losses=(4.0, None))
    lab.publish()
    lab.withdraw("torch-cpu", MARKUP)
    lab.report()
    return lab


@pytest.fixture
def page(browser):
    """Whatever a test does, the page may neither complain nor reach beyond its folder."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, complaints, requests = context.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert complaints == []
    assert all(url.startswith("file://") for url in requests)


def visit(page, lab, fragment=""):
    page.goto((lab.folder / "out/index.html").as_uri() + fragment)
    return page.locator("#panel")


def chip(page, cell):
    return page.locator(f'.chip[data-cell="{cell}"]')


def shown(page):
    return page.locator("a.chip:visible").evaluate_all("all => all.map(a => a.dataset.cell)")


def test_the_grid_is_cuda_against_generation_with_drivers_inside(page, lab):
    visit(page, lab)
    grid = page.get_by_role("region", name="torch", exact=True)
    expect(grid.get_by_role("rowheader")).to_have_text(["11.8", "12.4"])
    headers = ["CUDA", "sm70 Volta", "sm80 Ampere", "sm86 Ampere", "sm89 Ada", "sm120 Blackwell"]
    expect(grid.get_by_role("columnheader")).to_have_text(headers)
    places = ["○any○550", "✓any○550", "✕any○550", "…any…550", "–any–550"]
    expect(grid.locator("tbody tr").first.locator("td")).to_have_text(places)
    expect(page.locator("#broke a")).to_have_text(["torch-cpu", BROKE])
    expect(chip(page, BROKE)).to_have_accessible_name(f"{BROKE}: failed, broke since the last run")


def test_filters_combine_and_survive_a_reload(page, lab):
    visit(page, lab)
    page.get_by_role("checkbox", name="failed").check()
    page.get_by_role("checkbox", name="passed").check()
    assert shown(page) == ["torch-cpu", PASSED, BROKE]
    page.get_by_label("CUDA", exact=True).select_option("11.8")
    page.get_by_role("searchbox").fill("SEGFAULT broke")
    page.reload()
    assert shown(page) == [BROKE]
    expect(page.get_by_role("columnheader")).to_have_text(["CUDA", "sm86 Ampere"])
    page.get_by_label("Framework", exact=True).select_option("dynet")
    expect(page.get_by_text("No cell matches")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    assert len(shown(page)) == len(lab.cells)


def test_a_cell_opens_to_all_that_is_known_of_it(page, lab):
    panel = visit(page, lab)
    chip(page, PASSED).click()
    for text in ("first loss 4, last 1", "42s, with the epoch done in 31s", "Stand-in GPU (sm80)"):
        expect(panel).to_contain_text(text)
    expect(panel.locator(".chart circle")).to_have_count(3)
    expect(panel.locator(".history li").first).to_contain_text("published")
    dockerfile = lab.project.renderer.render(lab.cells[PASSED].recipe).dockerfile
    assert panel.locator("summary:text-is('Dockerfile') + pre").text_content() == dockerfile
    panel.get_by_role("button", name="Copy").click()
    expect(panel.get_by_role("button", name="Copied")).to_be_visible()
    pull = f"docker pull registry.example.org/lab@{lab.standing(PASSED).image.digest}"
    assert page.evaluate("navigator.clipboard.readText()") == pull
    panel.get_by_text("Log of the training").click()
    panel.get_by_role("link", name="Full log").click()
    expect(page.locator("body")).to_contain_text("Written by knowngood report")
    page.go_back()
    expect(panel.get_by_role("heading", level=2)).to_have_text(PASSED)
    page.go_back()
    expect(panel).to_be_hidden()


def test_nothing_unproven_looks_proven(page, lab):
    panel = visit(page, lab, f"#cell={UNTESTED}")
    expect(panel).to_contain_text("The rehearsal on the CPU, not a GPU run: first loss 3")
    expect(panel).not_to_contain_text("docker pull")
    expect(visit(page, lab, "#cell=torch-cpu")).to_contain_text("Do not use the published image.")
    expect(panel).not_to_contain_text("docker pull")
    expect(visit(page, lab, f"#cell={BROKE}")).to_contain_text("This is an earlier image")
    expect(panel).to_contain_text(f"docker pull registry.example.org/lab@{lab.earlier}")


def test_markup_stays_text(page, lab):
    for cell, times in ((BROKE, 9), ("torch-cpu", 3), ("dynet-cuda11.8-sm70", 1)):
        panel = visit(page, lab, f"#cell={cell}")
        expect(panel.locator("h2")).to_have_text(cell)
        assert panel.text_content().count(MARKUP) == times
        assert page.locator("img").count() == 0
    assert page.locator("main").text_content().count(MARKUP) == 3
    assert page.title() == "lab · knowngood"


def test_the_keyboard_is_enough(page, lab):
    panel = visit(page, lab)
    page.keyboard.press("/")
    page.keyboard.type("cuda")
    for key in [*["Tab"] * 6, "ArrowRight", "ArrowRight", "ArrowDown"]:
        page.keyboard.press(key)
    expect(chip(page, "torch-cuda12.4-sm80")).to_be_focused()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(panel.locator("h2")).to_have_text(PASSED)
    page.keyboard.press("Escape")
    expect(chip(page, PASSED)).to_be_focused()
    page.keyboard.press("Tab")
    expect(chip(page, "dynet-cuda11.8-sm70")).to_be_focused()


def test_a_phone_never_scrolls_sideways_and_dark_is_dark(page, lab):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    panel = visit(page, lab, f"#cell={BROKE}")
    for node in (panel, page.locator("html")):
        assert node.evaluate("node => node.scrollWidth") <= 320
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 23)")


def test_a_thousand_cells(page, tmp_path):
    lab = Checkout(tmp_path, THOUSAND)
    lab.build("d-cuda12.8-sm90")
    lab.train("d-cuda12.8-sm90-r580", "failed")
    assert (lab.report() / "index.html").stat().st_size < 2_000_000
    panel = visit(page, lab)
    expect(page.locator("#shown")).to_have_text("1000 cells")
    assert page.locator('a.chip[tabindex="0"]').count() == len(THOUSAND)
    page.get_by_role("searchbox").fill("segfault r580 d-cuda")
    page.locator("a.chip:visible").click()
    expect(panel.locator("h2")).to_have_text("d-cuda12.8-sm90-r580")
