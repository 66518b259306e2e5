"""What is wrong with a machine and its Python environment, and the command that mends it.

`installed` and `pasted` each give a `Setup`. The other modules are examinations of one.
"""

from dataclasses import asdict, dataclass
from typing import Any

from knowngood.cuda.doctor import binaries, frameworks, hardware, packages
from knowngood.cuda.doctor.setup import Finding, Framework, Setup


@dataclass(frozen=True)
class Diagnosis:
    setup: Setup
    frameworks: tuple[Framework, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        setup = self.setup
        return {
            "driver": setup.host.driver,
            "gpus": [gpu.to_json() for gpu in setup.host.gpus],
            "engine": setup.engine,
            "python": setup.python,
            "frameworks": [
                {"name": each.name, "release": each.release, "cuda": each.cuda}
                for each in self.frameworks
            ],
            "findings": [asdict(finding) for finding in self.findings],
            "notes": list(self.notes),
        }


def examine(setup: Setup) -> Diagnosis:
    found = frameworks.identify(setup)
    libraries = binaries.Libraries(setup)
    results = [
        *setup.remarks,
        *hardware.examine(setup, found, libraries),
        *packages.examine(setup, found),
        *binaries.examine(setup, found, libraries),
    ]
    # Several findings about one package have one mend, and the first is the most telling.
    findings: dict[str, Finding] = {}
    for result in results:
        if isinstance(result, Finding):
            findings.setdefault(result.fix, result)
    notes = dict.fromkeys(result for result in results if isinstance(result, str))
    return Diagnosis(setup, found, tuple(findings.values()), tuple(notes))
