import pytest

from knowngood.evidence.records import Attempt
from knowngood.pipeline.project import Project
from knowngood.publish.signing.statement import Statement
from knowngood.results.audit import audit
from knowngood.system.errors import InputError
from tests.support.labs import PlannedLab

PASS = Attempt(
    inputs="i",
    target="t",
    stage="training",
    verdict="passed",
    criteria="c",
    gpu="sm86",
    driver="535.104.05",
    replay="docker run --volume=/home/me/data:/data",
)


def test_a_statement_reads_back_and_holds_no_local_path():
    statement = Statement.of("sha256:abc", [PASS, PASS])
    assert Statement.read(statement.model_dump(mode="json")) == statement
    assert "/home/me" not in statement.model_dump_json()
    (only,) = statement.passes
    asked = [(None, None), ("sm86", 535), ("sm86", 550), ("sm80", None)]
    assert [only.ran_on(*each) for each in asked] == [True, True, False, False]


@pytest.mark.parametrize(
    ("predicate", "complaint"), [({"version": 2}, "Upgrade"), ({"version": 1}, "not readable")]
)
def test_evidence_that_cannot_be_read_is_refused(predicate, complaint):
    with pytest.raises(InputError, match=complaint):
        Statement.read(predicate)


@pytest.mark.parametrize("image", ["ocrfix:cpu", "lab/ocrfix:cpu", "127.0.0.1:1/ocrfix", ""])
def test_audit_guesses_no_registry_and_no_tag(image):
    with pytest.raises(InputError, match="does not name an image in a registry"):
        audit(image, "lab.pub", None, None, None)


def test_a_key_among_the_code_stays_out_of_the_images(tmp_path):
    PlannedLab(tmp_path).plan(sign={"key": "code/lab.key"})
    (tmp_path / "code/lab.key").write_text("secret")
    assert list(Project.open(tmp_path / "matrix.yaml").source.code.entries) == ["train.py"]
