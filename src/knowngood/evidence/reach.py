"""Which other inputs a failure or a withdrawal stands against. Pure.

Any new file makes new inputs, because it goes into the image. But only a change that can matter
lifts what was known to be wrong.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from knowngood.evidence.documents import Document, Documents
from knowngood.evidence.ledger import Ledger
from knowngood.evidence.records import Attempt, Objection, Subject
from knowngood.system.text import some

# What is known of a file's part in the work. A listing gives each file as "ROLE HASH".
Role = Literal[
    "tracked",  # by git
    "named",  # by a command, or by the code that one leads to
    "program",  # source or configuration that nothing is seen to name
    "result",  # it matches `outputs` or `logs`
    "loose",
]
_COUNTS_WHEN = {
    "added": ("tracked",),
    "changed": ("tracked", "named", "program"),
    "removed": ("tracked", "named"),
}


def file_changes(before: Document, after: Document) -> Iterator[tuple[str, str, set[str]]]:
    """Each file that differs: its name, "added", "changed" or "removed", and its roles."""
    for name in sorted(before.keys() | after.keys()):
        old, new = (listing.get(name, " ").partition(" ") for listing in (before, after))
        if old[2] != new[2]:
            how = "added" if not old[2] else "changed" if new[2] else "removed"
            yield name, how, {old[0], new[0]}


class Reach:
    def __init__(self, ledger: Ledger, documents: Documents, present: Mapping[str, Subject]):
        """`present` describes the checkout's own inputs, which may never have been built."""
        self._ledger, self._documents, self._present = ledger, documents, present
        self._index: tuple[int, dict[str, list[Objection]]] = (-1, {})
        self._lifts: dict[tuple[str, str, str], bool] = {}

    def subjects(self, inputs: str) -> list[Subject]:
        """Checkouts may describe the same inputs differently: one has git, another does not."""
        here = [self._present[inputs]] if inputs in self._present else []
        return [*self._ledger.subjects(inputs), *here]

    def is_present(self, inputs: str) -> bool:
        return inputs in self._present

    def objections(self, inputs: str) -> list[Objection]:
        """The failed trainings and withdrawals that reach these inputs, oldest first."""
        found = list(self._ledger.objections(inputs))
        if subjects := self.subjects(inputs):
            near = (*self._near(subjects[0].footing), *self._near(subjects[0].target))
            found += [o for o in near if o.inputs != inputs and self._reaches(o, subjects)]
        return sorted(found, key=lambda each: each.order)

    def cannot_tell(self, objection: Objection) -> bool:
        """Whether there is no record of what the image that it is about held."""
        return not any(
            self._documents.get(each.files) is not None for each in self.subjects(objection.inputs)
        )

    def why(self, objection: Objection, inputs: str) -> str:
        """Why it also holds for other inputs, and how to go on. Empty for its own."""
        if objection.inputs == inputs:
            return ""
        if self.cannot_tell(objection):
            return (
                " That record does not say what the image held, so it may be this very code. If "
                "the code or the packages have changed since, say so: "
                f"`knowngood dismiss {objection.id} --changed --reason ...`."
            )
        before, after = self.subjects(objection.inputs)[-1], self.subjects(inputs)[-1]
        listings = (self._documents.get(each.files) or {} for each in (before, after))
        if names := [name for name, _, _ in file_changes(*listings)]:
            return (
                f" Since then only files that nothing is seen to use have changed: {some(names)}. "
                "A new file counts once git tracks it."
            )
        return " Nothing that can matter has changed since."

    def _near(self, key: str) -> list[Objection]:
        """By what they were built on; or by their target, where that was not recorded."""
        ledger = self._ledger
        if self._index[0] != len(ledger.by_id):
            size, index = len(ledger.by_id), defaultdict(list)
            for each in ledger.all_objections():
                if subjects := self.subjects(each.inputs):
                    index[subjects[0].footing].append(each)
                elif target := self._unsettled_target(each.inputs):
                    index[target].append(each)
            self._index = size, index
        return self._index[1].get(key, [])

    def _unsettled_target(self, inputs: str) -> str | None:
        """Undescribed inputs are taken for today's, unless their release went on to others."""
        ledger = self._ledger
        attempts = [each for each in ledger.attempts(inputs) if each.target]
        if not attempts:
            return next((each.target for each in ledger.objections(inputs)), None)
        last = max(each.order for each in (*attempts, *ledger.publications_of(inputs)))
        went_on = any(
            each.order > last and each.image and not ledger.subjects(each.inputs)
            for each in ledger.history(attempts[0].target)
        )
        return None if went_on else attempts[0].target

    def _reaches(self, objection: Objection, subjects: list[Subject]) -> bool:
        before = self.subjects(objection.inputs)
        if any(self._is_lifted(objection, old, new) for old in before for new in subjects):
            return False
        return not (self._ledger.is_outgrown(objection) and self.cannot_tell(objection))

    def _is_lifted(self, objection: Objection, old: Subject, new: Subject) -> bool:
        if any(new.layers.get(name) != hash_ for name, hash_ in old.layers.items()):
            return True
        key = objection.id, old.files, new.files
        if key not in self._lifts:
            before, after = self._documents.get(old.files), self._documents.get(new.files)
            if before is None or after is None:
                return False
            self._lifts[key] = any(
                _matters(objection, *change) for change in file_changes(before, after)
            )
        return self._lifts[key]


def _matters(objection: Objection, name: str, how: str, roles: set[str]) -> bool:
    if not roles.isdisjoint(_COUNTS_WHEN[how]):
        return True
    if not isinstance(objection, Attempt):
        return False
    if "result" in roles:  # An old checkpoint can fail a run. A new one proves nothing.
        return how == "removed"
    return _complains_of(objection, name)


def _complains_of(failure: Attempt, name: str) -> bool:
    """As in "No such file or directory: 'vocab.txt'" and "No module named 'lib.util'"."""
    said = "\n".join(failure.lines)
    if re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(name))}(?![\w-]|\.\w)", said):
        return True
    missing = re.findall(r"(?:No module named|cannot import name) '([\w.]+)'", said)
    parts = name.removesuffix(".py").split("/") if name.endswith(".py") else ()
    return any(module.rpartition(".")[2] in parts for module in missing)
