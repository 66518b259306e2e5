"""JUnit XML: a suite for each framework, a case for each cell. Only a pass looks like one."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from knowngood.results.report.model import CellReport, Report
from knowngood.results.report.output import STAMP
from knowngood.system.text import printable

_OUTCOMES = {"passed": None, "failed": "failure", "flaky": "failure", "inconclusive": "error"}
_NOT_XML = re.compile("[\ufffe\uffff]")


def render(report: Report) -> str:
    image = report.known_good.name
    root = Element("testsuites", name=image)
    for name, entries in report.by_name.items():
        suite = SubElement(root, "testsuite", name=name, timestamp=report.known_good.generated[:19])
        suite.extend([_case(entry, f"{image}.{name}") for entry in entries])
        _total(suite)
    _total(root)
    indent(root)
    body = _NOT_XML.sub("", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {STAMP} -->\n{body}\n'


def _case(entry: CellReport, group: str) -> Element:
    attempt, cause = entry.view.standing.attempt, entry.view.standing.cause
    seconds = attempt.seconds if attempt and attempt.seconds else 0
    case = Element("testcase", name=entry.id, classname=group, time=f"{seconds:.3f}")
    tag, message = _OUTCOMES.get(entry.status, "skipped"), f"{entry.status}: {entry.reason}"
    if entry.objection and tag != "failure":
        tag, cause, message = (
            "failure",
            "published",
            f"The published image is bad, {entry.objection}",
        )
    if tag:
        outcome = SubElement(case, tag, message=printable(message))
        if tag != "skipped":
            outcome.set("type", printable(cause or entry.status))
            outcome.text = printable(_explanation(entry))
    if remarks := (*entry.view.tags, *entry.view.warnings):
        SubElement(case, "system-out").text = printable("\n".join(remarks))
    return case


def _explanation(entry: CellReport) -> str:
    fault = entry.fault
    parts = [
        entry.reason,
        entry.change and entry.change.text,
        fault and "\n".join(fault.lines),
        fault and fault.stack,
        entry.fix and f"Fix: {entry.fix}",
    ]
    return "\n\n".join(part for part in parts if isinstance(part, str) and part)


def _total(element: Element) -> None:
    names = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in names.items():
        element.set(name, str(len(list(element.iter(tag)))))
    seconds = sum(float(case.attrib["time"]) for case in element.iter("testcase"))
    element.set("time", f"{seconds:.3f}")
