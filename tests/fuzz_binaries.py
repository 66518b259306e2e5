"""Coverage-guided fuzzing of the fat-binary reader. It needs `atheris`.

    python -m tests.fuzz_binaries CORPUS_FOLDER -max_total_time=300

Real binaries put in the folder are used as seeds too. A finding is any exception other than
DamagedError, an input that takes 2 seconds, or 300 MB of memory.
"""

import io
import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["knowngood"]):
    from knowngood.cuda.compat.spelling import parse_driver
    from knowngood.cuda.compat.tables import architecture
    from knowngood.cuda.inspection import binary, verdict
    from knowngood.cuda.inspection.contents import Contents
    from knowngood.cuda.inspection.result import Inspection

from tests.unit.inspection.test_damage import SAMPLES

ASKED = verdict.Question(architecture(86), parse_driver("535"))


def one_input(data):
    contents = Contents()
    contents.add("k.dll", io.BytesIO(data), len(data))
    files = tuple(contents.binaries.values())
    found = Inspection("k.dll", files, ASKED, verdict.judge(contents, ASKED), (), ())
    json.dumps(found.to_json())
    found.to_text()


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for name, data in SAMPLES.items():
        if binary.is_binary(name, data):
            (corpus / name).write_bytes(data)
    atheris.Setup([*sys.argv, "-timeout=2", "-rss_limit_mb=300"], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
