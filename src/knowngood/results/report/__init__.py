"""The evidence as files for people and for CI: a dashboard, a summary, JUnit XML and badges."""

from pathlib import Path

from knowngood.evidence.store import Store
from knowngood.results import known_good
from knowngood.results.report import badges, junit, logs, output, page, summary
from knowngood.results.report.model import Report


def write_files(report: Report, store: Store, folder: Path) -> None:
    kept = logs.Logs.of(report, store)
    files = {
        **kept.files(),
        **badges.files(report),
        output.KNOWN_GOOD: known_good.dumps(report.known_good),
        "summary.md": summary.render(report),
        "junit.xml": junit.render(report),
        "index.html": page.render(report, kept),
    }
    output.save(folder, files)
