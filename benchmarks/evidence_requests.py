"""What a fresh CI job asks of a registry for its evidence, after a year of weekly runs.

The evidence is made up. The registry is real, behind a proxy with each service's habits.
"""

import os
import secrets
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from knowngood.system.registry import repository
from knowngood.system.registry.manifests import Placeholder
from tests.support import registry, services
from tests.support.exchanges import Job

WEEKS, JOBS = 52, 6


def fresh_job(service: services.Service, folder: Path, name: str) -> str:
    repository._connection.cache_clear()  # as in a new process: signed out, and knowing nothing
    repository._met.clear()
    service.requests.clear()
    job = Job(folder, name).pull()
    read, files = len(service.requests), len(job.files)
    job.record().push()
    return f"{files} files in {read} requests, {len(service.requests)} with an upload"


def year(title: str, backend: registry.Registry, folder: Path) -> None:
    with services.serve(replace(services.SERVICES[title], refuses_every=0), backend) as service:
        service.login(folder / "config.json")
        service.created.add(f"{title}/lab-candidate")
        name = f"{service.address}/{title}/lab-candidate"
        jobs = [Job(folder, name) for _ in range(JOBS)]
        for week in range(1, WEEKS + 1):
            repository.Repository(name).put_placeholder(Placeholder(f"torch-candidate-{week}"))
            for job in [each.pull() for each in jobs]:
                job.record(secrets.token_hex(2000)).push()
            if week in (WEEKS // 2, WEEKS):
                print(f"{title}, week {week}: {fresh_job(service, folder, name)}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, registry.serve() as backend:
        os.environ["DOCKER_CONFIG"] = name
        for title in sys.argv[1:] or services.SERVICES:
            year(title, backend, Path(name))
    print("(aim: under 20 requests)")


if __name__ == "__main__":
    main()
