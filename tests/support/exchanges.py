"""Machines that share nothing but a registry's evidence."""

import secrets
import tempfile
from pathlib import Path

from knowngood.evidence.exchange import Exchange
from knowngood.evidence.records import Attempt
from knowngood.evidence.store import Store, list_files
from knowngood.system.registry.repository import Repository


class Job:
    def __init__(self, parent, repository):
        folder = Path(tempfile.mkdtemp(dir=parent))
        self.store = Store(folder / "evidence")
        self.exchange = Exchange(self.store, Repository(repository), folder / "cache")

    def record(self, log=None):
        inputs = secrets.token_hex(32)
        self.store.add(Attempt(inputs=inputs, target="t", stage="training", verdict="failed"), log)
        return self

    def pull(self):
        self.exchange.pull()
        return self

    def push(self):
        self.exchange.push()
        return self

    @property
    def files(self):
        return {
            name: (self.store.folder / name).read_bytes() for name in list_files(self.store.folder)
        }
