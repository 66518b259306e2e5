"""Small build jobs for tests of the builder."""

import secrets

from knowngood.images import bootstrap, build


class Workshop:
    """Makes jobs under a repository of its own, and removes their images afterwards."""

    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder
        self.repository = f"build-test-{secrets.token_hex(4)}"
        self.base = bootstrap.ensure(engine, "bookworm")

    def job(self, name, body, *, size=1000, files=None, parent=None):
        """The repository's name is a build argument, so no earlier test's cache applies."""
        context = self.folder / name
        context.mkdir(parents=True, exist_ok=True)
        text = f"FROM {parent or self.base}\nARG TEST={self.repository}\n{body}\n"
        for path, content in {"Dockerfile": text, **(files or {})}.items():
            (context / path).write_text(content)
        log = self.folder / f"{name}.log"
        return build.Build(name, context, f"{self.repository}:{name}", text, size, log)

    def build(self, *jobs, **options):
        return {built.job.id: built for built in build.build_all(self.engine, jobs, **options)}

    def tags(self):
        return self.engine.tags(self.repository)

    def clear(self):
        for tag in self.tags():
            self.engine.untag(f"{self.repository}:{tag}")
