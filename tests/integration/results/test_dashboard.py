"""The dashboard in Chromium, from file://."""

import random
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from knowngood.cuda.compat import names
from knowngood.cuda.host import smi
from knowngood.cuda.host.naming import generations
from knowngood.evidence.records import Gpu
from knowngood.gate.run_line import run_line
from knowngood.pipeline import overrides
from knowngood.results import known_good
from knowngood.results.pick.choose import choose
from tests.support import tools
from tests.support.results import CHROMIUM_FLAGS, MARKUP, THOUSAND, Checkout

MATRIX = {
    "framework": ["torch", "dynet"],
    "cuda": ["11.8", "12.4"],
    "gpu": ["cpu", "sm70", "sm80", "sm86", "sm89", "sm120"],
    "driver": ["any", 550],
}
PASSED, BROKE, UNTESTED = (f"torch-cuda11.8-{gpu}" for gpu in ("sm80", "sm86", "sm70"))
DRIVERS = [470, 535, 580]
FORMS = [
    lambda gpus, driver: "".join(f"{name}, {driver}, 250.00 W\n" for _, name in gpus),
    lambda gpus, driver: (
        f"Driver Version : {driver}\n"
        + "".join(f"GPU {n}: {name} (UUID: GPU-{n})\n" for n, name in gpus)
    ),
    lambda gpus, driver: (
        f"| NVIDIA-SMI {driver}   Driver Version: {driver} |\n"
        + "".join(
            f"|   {n}  {name[:18] + '...' * (len(name) > 18)} On | 00000000:0{n}:00.0 Off |\n"
            for n, name in gpus
        )
    ),
]
PASTE = """(hosts) => hosts.map(([text, name]) => {
  const smi = document.getElementById("smi"), answer = document.getElementById("answer");
  [smi.value, smi.form.elements.with.value] = [text, name];
  smi.dispatchEvent(new Event("input", { bubbles: true }));
  return [answer.querySelector("pre")?.textContent ?? "", answer.textContent.startsWith("Proven")];
})"""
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
    headers = ["CUDA", "V100 sm70 Volta", "A100, A30 sm80 Ampere", "RTX 3090, A40 sm86 Ampere"]
    headers += ["RTX 4090, L40 sm89 Ada", "RTX 5090 sm120 Blackwell"]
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
    expect(page.get_by_role("columnheader")).to_have_text(["CUDA", "RTX 3090, A40 sm86 Ampere"])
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
    panel.get_by_role("button", name="Copy").first.click()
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
    expect(visit(page, lab, "#cell=torch-cpu")).to_contain_text("There is no earlier good image.")
    expect(panel).not_to_contain_text("docker pull")
    expect(visit(page, lab, f"#cell={BROKE}")).to_contain_text("This is an earlier image")
    expect(panel).to_contain_text(f"docker pull registry.example.org/lab@{lab.earlier}")


def test_markup_stays_text(page, lab):
    for cell, times in ((BROKE, 9), ("torch-cpu", 4), ("dynet-cuda11.8-sm70", 1)):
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


def test_cards_and_drivers_are_found_as_people_name_them(page, lab):
    visit(page, lab, "#framework=torch&cuda=11.8")
    wanted = {"RTX 3090": [86], "3090": [86], "Ampere": [80, 86], "A100": [80], "RTX 9": []}
    for words, sms in wanted.items():
        page.get_by_role("searchbox").fill(words)
        assert shown(page)[::2] == [f"torch-cuda11.8-sm{sm}" for sm in sms]
    page.get_by_role("searchbox").fill("an RTX 3090 on driver 535")
    assert shown(page) == [BROKE]

    visit(page, lab, "#framework=torch&gpu=sm80&driver=535")
    assert shown(page) == [PASSED, "torch-cuda12.4-sm80"]
    expect(page.locator("a.elsewhere")).to_have_count(0)
    panel = visit(page, lab, "#framework=torch&gpu=sm80&driver=470&cell=torch-cuda12.4-sm80")
    assert shown(page) == [PASSED]
    expect(page.locator("a.elsewhere")).to_have_count(1)
    expect(panel).to_contain_text("525 or newer")


def test_an_address_that_names_nothing_says_so(page, lab):
    for asked in ("gpu=sm90", "status=flaky"):
        visit(page, lab, f"#{asked}")
        expect(page.get_by_text(f"No cell matches {asked.replace('=', ' ')}.")).to_be_visible()
    visit(page, lab, "#cell=nothing")
    expect(page.get_by_text("This report has no cell nothing.")).to_be_visible()


def test_cells_that_were_opened_and_closed_leave_no_steps(page, lab):
    panel = visit(page, lab)
    for cell in (PASSED, BROKE, UNTESTED, "torch-cpu"):
        chip(page, cell).click()
        expect(panel.locator("h2")).to_have_text(cell)
        page.keyboard.press("Escape")
    page.wait_for_url(lambda url: url.endswith("#"))
    page.go_back()
    expect(page).to_have_url("about:blank")


def test_what_is_usable_and_what_is_not_outlast_the_code(page, tmp_path):
    (tmp_path / "corpus").mkdir()
    workload = {"command": "true", "epoch_done": "done", "data": "corpus"}
    lab = Checkout(tmp_path, {"framework": "torch", "gpu": "cpu"}, workload=workload)
    digests = []
    for _ in range(3):
        lab.edit()
        digests.append(lab.release("torch-cpu"))
    good, withdrawn, failed = digests
    overrides.withdraw(lab.project, withdrawn, "It leaks.", lambda: lab.tag_store)
    lab.train("torch-cpu", "failed")
    lab.edit()
    lab.build("torch-cpu")
    lab.report()
    panel, instead = visit(page, lab), f"lab:torch-cpu-{good[7:19]}"
    expect(page.locator("#avoid li > code")).to_have_text([failed, withdrawn])
    expect(page.locator("#avoid .instead code")).to_have_text([instead] * 2)
    page.get_by_label("Find an image").fill(f"mirror.example.org/lab@{withdrawn}")
    expect(page.locator("#avoid li:visible")).to_contain_text("It leaks.")
    chip(page, "torch-cpu").click()
    expect(panel).to_contain_text(f"Do not use {failed}")
    expect(panel).to_contain_text(f"Image ID (pending){lab.standing('torch-cpu').image.digest}")
    line = run_line(lab.project.job(lab.cells["torch-cpu"], instead), instead)
    assert f"{tmp_path}/corpus" in line
    expect(panel.locator(".command pre")).to_have_text([line])


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Published images with passes and failures under several drivers, and then newer code."""
    matrix = {"framework": ["dynet", "torch"], "cuda": ["11.1", "12.4", "13.0"], "driver": DRIVERS}
    lab = Checkout(
        tmp_path_factory.mktemp("fleet"), matrix | {"gpu": ["cpu", "sm61", "sm75", "sm86"]}
    )
    dice, failing = random.Random(15), []
    for name, cell in lab.cells.items():
        if cell.recipe and dice.random() < 0.5:
            if not lab.standing(name).image:
                lab.build(name)
            for _ in range(cell.repeat):
                lab.train(name)
            failing += [name] * (dice.random() < 0.25)
    lab.publish()
    for name in failing:
        lab.train(name, "failed", cause=dice.choice(["segfault", "driver-too-old"]))
    lab.edit()
    lab.published = known_good.load(lab.report())
    return lab


def generated_hosts(count):
    """nvidia-smi's output in each of its forms, and a framework."""
    dice = random.Random(15)
    cards = [model.name for model in names.models() if model.kind != "rare" and model.sm >= 60]
    branches = [390, 418, 450, 455, 460, 470, 475, 476, 525, 535, 550, 570, 580, 590, 610]
    for _ in range(count):
        driver = f"{dice.choice(branches)}.{dice.choice(['23.05', '60.13', '80.02', '104.05'])}"
        gpus = [f"NVIDIA {name}" for name in dice.sample(cards, dice.choice([1, 1, 1, 2]))]
        text = dice.choice(FORMS)(list(enumerate(gpus)), driver)
        yield text, dice.choice(["", "", "torch"])
    yield "bash: nvidia-smi: command not found", ""


def test_the_page_and_pick_agree(page, fleet):
    visit(page, fleet)
    hosts = list(generated_hosts(200))
    picked = [choose(smi.parse(text), fleet.published, name or None) for text, name in hosts]
    wanted = [
        [c.fit.image.reference, c.fit.evidence == 0] if c.fit else ["", False] for c in picked
    ]
    assert len({image for image, _ in wanted}) > 8
    assert {(bool(image), proven) for image, proven in wanted} == {(0, 0), (1, 0), (1, 1)}
    answers = page.evaluate(PASTE, hosts)
    assert [each for each in zip(hosts, answers, wanted, strict=True) if each[1] != each[2]] == []


def test_the_page_knows_every_card_as_pick_does(page, fleet):
    visit(page, fleet)
    cards = [model.name for model in names.models()]
    spellings = {form for name in cards for form in (name, name.split()[-1], f"{name[:12]}...")}
    spellings = sorted(
        each for each in spellings if not re.fullmatch(r"\d{2,3}[af]?|Ada|Blackwell", each, re.I)
    )
    found = page.evaluate("all => all.map((name) => generationsOf(name, '535'))", spellings)
    wanted = {name: set(generations(name, "535")) for name in spellings}
    assert dict(zip(spellings, map(set, found), strict=True)) == wanted


def test_a_reader_names_a_card_and_a_driver(page, fleet, tmp_path):
    visit(page, fleet)
    expect(page.locator("header.masthead")).to_contain_text(
        f"today: {len(fleet.published.images)}."
    )
    expect(page.locator("#usable a")).to_have_count(len(fleet.published.images))
    page.get_by_label("My GPU").fill("rtx3090")
    page.get_by_label("My driver").fill("535")
    page.reload()
    (tmp_path / "smi").write_text("NVIDIA GeForce RTX 3090, 535.104.05")
    picked = fleet.run("pick", "--smi", tmp_path / "smi").out.strip()
    expect(page.locator("#answer pre").first).to_have_text(picked)
    for driver, said in (("418", "Driver 418 is older than sm86"), ("12.2", "is not a driver")):
        page.get_by_label("My driver").fill(driver)
        expect(page.locator("#answer")).to_contain_text(said)
    page.get_by_label("Or paste").fill("NVIDIA A40, 535.54.03\nNVIDIA A40, 470.82.01")
    expect(page.locator("#answer")).to_contain_text("several hosts")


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
