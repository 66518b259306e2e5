import pytest

from knowngood.results.pin.mentions import find

HEX = "0123456789abcdef" * 4
NAME = "reg.example.org:5000/lab/ocrfix"


@pytest.mark.parametrize(
    ("line", "repository", "digits"),
    [
        (f"{NAME}@sha256:{HEX}", NAME, HEX),
        (f"  - image: '{NAME}:torch-cpu@sha256:{HEX}'", NAME, HEX),
        (f'{{"image":"{NAME}@sha256:{HEX}"}}'.replace("/", "\\/"), NAME, HEX),
        (f"apptainer run docker://{NAME}@sha256:{HEX};", NAME, HEX),
        (f"image: ${{IMAGE:-{NAME}@sha256:{HEX}}}", NAME, HEX),
        (f"IMAGE={NAME}@sha256:{HEX}", NAME, HEX),
        (f"#SBATCH --container-image=docker://{NAME}@sha256:{HEX}", NAME, HEX),
        (f"image: $REGISTRY/ocrfix@sha256:{HEX}", None, HEX),
        (f'image: "{{{{ .Values.repository }}}}@sha256:{HEX}"', None, HEX),
        (f"image: ${{REGISTRY}}/ocrfix@sha256:{HEX}", None, HEX),
        (f"digest: sha256:{HEX}", None, HEX),
        (f"FROM {NAME}:torch-cuda11.8-sm86-{HEX[:12]}", NAME, HEX[:12]),
        (f"docker-daemon:ocrfix:torch-cpu-{HEX[:12]}", "ocrfix", HEX[:12]),
    ],
)
def test_pins_are_found_as_people_write_them(line, repository, digits):
    (found,) = find(f"first\n{line}\n")
    assert (found.line, found.repository, found.hex) == (2, repository, digits)


@pytest.mark.parametrize("line", [f"  # {NAME}@sha256:{HEX}", f"{NAME}:torch-cpu", "a:b" * 100_000])
def test_comments_and_moving_tags_are_not_pins(line):
    assert not list(find(line))


def test_a_cut_digest_is_found_so_that_it_can_be_called_unknown():
    (found,) = find(f"{NAME}@sha256:{HEX[:40]}")
    assert found.hex == HEX[:40]
