import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from knowngood.results import known_good
from knowngood.results.report import badges
from tests.support.results import MARKUP, Checkout

SM86 = "torch-cuda11.8-sm86"
MATRIX = {
    "framework": "torch",
    "cuda": "11.8",
    "gpu": ["cpu", "sm70", "sm75", "sm80", "sm86", "sm89", "sm120"],
}
NASTY = f"{MARKUP}\n# title \x1b[31m\x00\uffff ``` https://example.org www.example.org :smile:"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One cell of each status."""
    lab = Checkout(tmp_path_factory.mktemp("lab"), MATRIX)
    lab.release(SM86)
    lab.edit()
    for cell in ("torch-cpu", "torch-cuda11.8-sm70"):
        lab.release(cell)
    lab.train("torch-cuda11.8-sm70", "failed")
    for cell in (SM86, "torch-cuda11.8-sm75", "torch-cuda11.8-sm80"):
        lab.build(cell)
    lab.train("torch-cuda11.8-sm75", "inconclusive")
    lab.train(SM86, "failed", reason=NASTY, fix=NASTY, lines=(NASTY, "```", "<b>"), log=NASTY)
    return lab


@pytest.fixture(scope="module")
def folder(lab):
    return lab.report()


def test_the_command_exits_0_and_says_what_broke(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    said = lab.run("report", "-o", tmp_path, "--json")
    assert said.code == 0
    assert said.json["broke"] == [SM86, "torch-cuda11.8-sm70"]
    assert list(said.json["counts"].values()) == [1] * 7


def test_known_good_holds_only_what_passed_and_has_not_failed_since(folder):
    published = known_good.load(folder)
    assert [image.cell for image in published.images] == ["torch-cpu", SM86]
    assert len(published.revoked) == 1


def test_naming_cells_narrows_all_but_known_good(lab, tmp_path):
    assert lab.run("report", "*-cpu", "-o", tmp_path, "--json").json["counts"] == {"passed": 1}
    assert len(known_good.load(tmp_path).images) == 2


def test_in_junit_only_a_pass_looks_like_one(folder):
    root = ElementTree.parse(folder / "junit.xml").getroot()
    outcomes = {
        case.get("name").rpartition("-")[2]: [c.tag for c in case if c.tag != "system-out"]
        for case in root.iter("testcase")
    }
    assert outcomes == {
        "cpu": [],
        "sm70": ["failure"],
        "sm75": ["error"],
        "sm80": ["skipped"],
        "sm86": ["failure"],
        "sm89": ["skipped"],
        "sm120": ["skipped"],
    }
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == list("7213")
    failure = root.find(f".//testcase[@name='{SM86}']/failure")
    assert MARKUP in failure.get("message")
    assert MARKUP in failure.text


def test_junit_fails_a_pending_cell_whose_published_image_went_bad(tmp_path):
    lab = Checkout(tmp_path)
    lab.release("torch-cpu")
    lab.withdraw("torch-cpu")
    lab.edit()
    failure = ElementTree.parse(lab.report() / "junit.xml").find(".//failure")
    assert failure.get("message") == "The published image is bad, withdrawn: It leaks memory."


def test_markup_stays_text_in_the_summary(folder):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    summary = (folder / "summary.md").read_text()
    stamp, *blocks = parser.parse(summary)
    inline = [child for block in blocks for child in block.children or ()]
    assert stamp.type == "html_block"
    assert "html_block" not in {block.type for block in blocks}
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert sum(MARKUP in child.content for child in inline) == 2
    (fence,) = (block for block in blocks if block.type == "fence")
    assert fence.content.endswith("```\n<b>\n")
    assert r"https\://example.org www\.example.org \:smile:" in summary


def test_the_summary_leads_with_what_broke(folder):
    summary = (folder / "summary.md").read_text()
    assert re.findall("^### (.*)", summary, re.MULTILINE)[0] == "Broke since the last run (2)"
    assert "| 11.8 | ≈ any | ? any | ○ any | ✕ any | … any | – any |" in summary.replace(
        "\xa0", " "
    )


def test_badges(folder):
    def title(name):
        return ElementTree.parse(folder / f"badges/{name}.svg").find("{*}title").text

    assert title("cell/torch-cpu") == "torch-cpu: passed"
    tally = "1 passed, 1 failed, 1 flaky, 1 inconclusive, 1 untested, 1 pending"
    assert (title("all"), title("framework/torch")) == (f"lab: {tally}", f"torch: {tally}")


def test_a_badge_is_green_only_when_all_passed(tmp_path):
    lab = Checkout(tmp_path)
    lab.release("torch-cpu")
    colours = [
        ElementTree.parse(lab.report(*cells) / "badges/all.svg").find("{*}rect").get("fill")
        for cells in (["*-cpu"], [])
    ]
    assert colours == ["#19753c", "#68707c"]


def test_no_badge_is_green_while_a_tag_names_a_failed_image(tmp_path):
    lab = Checkout(tmp_path, {"framework": "torch", "gpu": "cpu"})
    lab.release("torch-cpu")
    lab.train("torch-cpu", "failed")
    lab.edit()
    lab.build("torch-cpu")
    lab.train("torch-cpu")
    drawn = [ElementTree.parse(path) for path in lab.report().rglob("*.svg")]
    assert [each.find("{*}rect").get("fill") for each in drawn] == ["#c62828"] * 3


def test_a_build_that_stopped_at_the_lock_has_a_log(tmp_path):
    lab = Checkout(tmp_path)
    said = {"cause": "build-error", "reason": 'There is no apt package "libgl9".'}
    attempt = lab.record("torch-cpu", "build", "failed", **said)
    assert "libgl9" in (lab.report() / f"attempts/{attempt.id}.txt").read_text()


def test_markup_stays_text_in_a_badge():
    root = ElementTree.fromstring(badges.badge(MARKUP, '"><script/>', "#000"))
    assert [text.text for text in root.iterfind(".//{*}text")] == [MARKUP, '"><script/>']


def test_a_long_log_is_whole_in_its_file_and_cut_in_the_page(tmp_path):
    lab = Checkout(tmp_path)
    lab.build("torch-cpu")
    log = "".join(f"line {n}\n" for n in range(20_000))
    attempt = lab.train("torch-cpu", "failed", log=log)
    folder = lab.report()
    assert (folder / f"attempts/{attempt.id}.txt").read_text().endswith(log)
    data = re.search('id="data">(.*)</script>', (folder / "index.html").read_text())[1]
    notice, first, *_, last = json.loads(data)["records"][attempt.id]["tail"].split("\n")
    assert (notice, last) == ("[earlier lines are in the full log]", "line 19999")
    assert re.fullmatch(r"line 18\d{3}", first)


def test_a_damaged_failure_still_shows(tmp_path):
    lab = Checkout(tmp_path)
    lab.release("torch-cpu")
    lab.store.log_path(lab.train("torch-cpu", "failed")).with_suffix(".json").write_text("{")
    assert "damaged-evidence" in (lab.report() / "summary.md").read_text()
