import json
import os
import subprocess

import pytest

from knowngood.images.render.ignore import Ignore
from knowngood.system.errors import InputError
from tests.support.recipes import source, workload, write


def files(loaded):
    return sorted(loaded.code.entries)


def test_secrets_data_and_our_own_files_stay_out(tmp_path):
    unwanted = [
        *(".git/HEAD", "sub/.git", ".env", "sub/.env", ".env.local", ".knowngood/evidence/a"),
        *("matrix.yaml", "matrix.lock", "other.yaml", "images/cells/a/.knowngood-generated"),
        *("layers/mine/layer.yaml", "docs/site/.knowngood-generated", "sets/big/a", "mount/old"),
        *("venv/pyvenv.cfg", "sub/__pycache__/a.pyc", "notes.tmp"),
    ]
    write(tmp_path, dict.fromkeys([*unwanted, "train.py", "sub/a.py"], ""))
    write(tmp_path, {".dockerignore": "*.tmp\n!.env\n.dockerignore"})
    (tmp_path / "out").mkdir()
    os.mkfifo(tmp_path / "pipe")
    work = workload(data=["sets/big:mount", "/elsewhere:/data"])
    loaded = source(tmp_path, work, leave_out=[tmp_path / "other.yaml"])
    assert files(loaded) == ["out", "sub", "sub/a.py", "train.py"]
    assert json.loads(loaded.settings)["links"] == ["mount"]


def test_a_report_beside_the_code_stays_out(tmp_path):
    names = ["index.html", "junit.xml", "badges/.knowngood-generated", "web/index.html"]
    write(tmp_path, dict.fromkeys(names, ""))
    assert files(source(tmp_path, workload())) == ["web", "web/index.html"]


def test_links_are_kept_as_links(tmp_path):
    write(tmp_path, {"outside/secret": "", "code/train.py": ""})
    (tmp_path / "code/link").symlink_to("../outside")
    (tmp_path / "code/loop").symlink_to("loop")
    assert files(source(tmp_path, workload(path="code"))) == ["link", "loop", "train.py"]


@pytest.mark.parametrize(
    ("patterns", "ignored", "kept"),
    [
        ("*.log", ["a.log", "x.log/b"], ["sub/a.log", "a.logs"]),
        ("**/*.log", ["a.log", "b/c/a.log"], ["log"]),
        ("/data/\n./tmp", ["data", "data/a/b", "tmp/a"], ["sub/data", "database"]),
        ("*/temp?", ["a/temp1"], ["temp1", "a/b/temp1", "a/temp"]),
        ("a/**/z", ["a/z", "a/b/c/z"], ["z", "a/bz"]),
        ("*.md\n!READ*.md\nREADY.md", ["a.md", "READY.md"], ["README.md"]),
        ("*\n!src", ["a", "b/src"], ["src", "src/a"]),
        ("# a\n  b  \n[c-e]1\n[^x]2\n\\*", ["b", "d1", "y2", "*"], ["# a", "f1", "x2", "q"]),
        ("a+b (1).txt", ["a+b (1).txt"], ["aab 1.txt"]),
        ("\ufeffa\r\nb\r\n", ["a", "b"], ["c"]),
    ],
)
def test_dockerignore_follows_dockers_rules(tmp_path, patterns, ignored, kept):
    ignore = Ignore.load(write(tmp_path, {"i": patterns.encode()}) / "i")
    assert [name for name in ignored + kept if ignore.ignores(name)] == ignored


def test_an_exception_reaches_into_an_ignored_folder(tmp_path):
    rules = "data\n!data/small/vocab\n.dockerignore"
    write(tmp_path, {".dockerignore": rules, "data/small/vocab": "", "data/big/a": ""})
    assert files(source(tmp_path, workload())) == ["data/small/vocab"]


def test_bad_paths_and_patterns_are_named(tmp_path):
    with pytest.raises(InputError, match='"absent" is not a folder'):
        source(tmp_path, workload(path="absent"))
    with pytest.raises(InputError, match=r"\.dockerignore:2"):
        source(write(tmp_path, {".dockerignore": "a\n[b"}), workload())


class TestGit:
    @pytest.fixture
    def commit(self, tmp_path):
        def git(*arguments):
            identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
            command = ["git", "-C", tmp_path / "remote", *identity, *arguments]
            return subprocess.check_output(command, text=True).strip()

        def commit(name):
            write(tmp_path / "remote", {name: ""})
            git("init", "-q", "-b", "main")
            git("add", ".")
            git("commit", "-q", "-m", name)
            return git("rev-parse", "HEAD")

        return commit

    def load(self, folder, revision, path=".", **options):
        work = workload(git=(folder / "remote").as_uri(), revision=revision, path=path)
        return source(folder, work, **options)

    def test_a_commit_needs_the_remote_only_once(self, tmp_path, commit):
        first = commit("src/a.py")
        commit("src/b.py")
        assert files(self.load(tmp_path, first[:10])) == ["src", "src/a.py"]
        (tmp_path / "remote").rename(tmp_path / "gone")
        assert files(self.load(tmp_path, first, "src")) == ["a.py"]

    def test_a_branch_moves_on_refresh(self, tmp_path, commit):
        commit("a.py")
        before = self.load(tmp_path, "main")
        commit("b.py")
        assert files(self.load(tmp_path, "main")) == ["a.py"]
        after = self.load(tmp_path, "main", refresh=True)
        assert (files(after), after.name) == (["a.py", "b.py"], before.name)

    def test_mistakes_are_named(self, tmp_path, commit):
        with pytest.raises(InputError, match="git cannot fetch"):
            self.load(tmp_path, "main")
        commit("a.py")
        with pytest.raises(InputError, match='no branch, tag or commit "v9"'):
            self.load(tmp_path, "v9")
        with pytest.raises(InputError, match="outside the repository"):
            self.load(tmp_path, "main", "..")
        with pytest.raises(InputError, match="hyphen"):
            self.load(tmp_path, "--all")
