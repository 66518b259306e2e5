"""A cold build of 12 cells: knowngood, `docker buildx bake`, and a `docker build` loop.

Each contender gets a new Docker 26 engine that holds only the bootstrap base, and the same
rendered contexts and secrets. Needs root. Usage: python -m benchmarks.cold_build [ROUNDS]
"""

import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from knowngood.images import bootstrap, build
from knowngood.images.build import secrets
from knowngood.images.lock import Lock, update
from knowngood.images.render import Renderer, Source
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.target import Target
from knowngood.system.engine import apt, connect
from knowngood.system.text import human_size
from tests.support import engines, tools

GPUS = ("sm70", "sm75", "sm80", "sm86", "sm89")
TARGETS = [
    Target("dynet", "dynet", None, None, "cpu"),
    Target("python", "python", None, None, "cpu"),
    *(Target("python", "python", None, cuda, gpu) for cuda in ("11.8", "12.4") for gpu in GPUS),
]


@dataclass(frozen=True)
class Result:
    seconds: float
    cpu: float
    stored: int
    summed: int
    disk: int


def render(folder):
    library, source = LayerLibrary.load(folder), Source.load(folder, None, folder / "cache")
    recipes = [library.resolve(target, None) for target in TARGETS]
    lock = update(Lock.load(folder / "matrix.lock"), recipes, source, resolve_bases=None)
    renderer, jobs = Renderer(library, lock, source, "benchmark"), []
    for recipe in recipes:
        name, context = recipe.target.id, renderer.render(recipe)
        context.write(
            folder / name, {one.arg: bootstrap.reference(one.suite) for one in context.bases}
        )
        tag, log = f"benchmark:{name}", folder / f"{name}.log"
        jobs.append(build.Build(name, folder / name, tag, context.dockerfile, recipe.size, log))
    return jobs


def with_knowngood(engine, jobs, lent):
    for built in build.build_all(engine, jobs):
        if built.error:
            sys.exit(built.error)


def with_bake(engine, jobs, lent, *, reproducible=False):
    """Straight into the engine; or, for digests that repeat, through archives."""
    folder, services = jobs[0].folder.parent, {}
    files = {path.name: {"file": str(path)} for path in (folder / "secrets").iterdir()}
    for number, job in enumerate(jobs):
        recipe = {
            "context": str(job.folder),
            "network": "host",  # This release of bake takes it only from a Compose file.
            "args": {"SOURCE_DATE_EPOCH": str(bootstrap.EPOCH)},
            "secrets": list(files),
        }
        if reproducible:
            options = "rewrite-timestamp=true,compression=gzip,compression-level=1"
            recipe["x-bake"] = {"output": [f"type=oci,dest={folder}/{number}.tar,{options}"]}
        services[f"t{number}"] = {"image": job.tag, "build": recipe}
    (folder / "compose.yaml").write_text(json.dumps({"services": services, "secrets": files}))
    docker(engine, "buildx", "bake", f"--file={folder}/compose.yaml", "--provenance=false")
    for archive in folder.glob("*.tar"):
        docker(engine, "load", f"--input={archive}")
        archive.unlink()


def with_reproducible_bake(engine, jobs, lent):
    with_bake(engine, jobs, lent, reproducible=True)


def with_loop(engine, jobs, lent):
    epoch = f"--build-arg=SOURCE_DATE_EPOCH={bootstrap.EPOCH}"
    for job in jobs:
        options = ["--network=host", "--provenance=false", epoch, *lent, f"--tag={job.tag}"]
        docker(engine, "build", *options, str(job.folder))


CONTENDERS = {
    "knowngood": with_knowngood,
    "bake": with_bake,
    "bake, reproducible": with_reproducible_bake,
    "docker build loop": with_loop,
}


def docker(engine, *arguments):
    apt.run(["docker", *arguments], env={"DOCKER_HOST": engine.host})


def cpu_seconds(daemon):
    """Of this process, dockerd and containerd, with every child that they have waited for."""
    containerd = (daemon.runtime / "exec/containerd/containerd.pid").read_text()
    stats = (Path(f"/proc/{pid}/stat").read_text() for pid in ("self", daemon.pid(), containerd))
    ticks = sum(int(field) for stat in stats for field in stat.rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def measure(contender, jobs, lent):
    with engines.docker() as daemon:
        engine = connect(daemon.host)
        bootstrap.ensure(engine, "bookworm")
        started, cpu_before = time.monotonic(), cpu_seconds(daemon)
        contender(engine, jobs, lent)
        seconds, cpu = time.monotonic() - started, cpu_seconds(daemon) - cpu_before
        blobs = daemon.folder / "data/containerd/daemon/io.containerd.content.v1.content/blobs"
        images = [layer_sizes(blobs / "sha256", engine.image(job.tag).id) for job in jobs]
        stored = sum({key: size for image in images for key, size in image.items()}.values())
        summed = sum(sum(image.values()) for image in images)
        disk = int(apt.run(["du", "-sx", "--block-size=1", str(daemon.folder)]).split()[0])
        return Result(seconds, cpu, stored, summed, disk)


def layer_sizes(blobs, image_id):
    manifest = json.loads((blobs / image_id.removeprefix("sha256:")).read_bytes())
    return {layer["digest"]: layer["size"] for layer in manifest["layers"]}


def report(results):
    print(f"{len(TARGETS)} cells, {os.cpu_count()} cores, load {os.getloadavg()[2]:.1f}")
    wall = {name: statistics.median(run.seconds for run in runs) for name, runs in results.items()}
    cpu = {name: statistics.median(run.cpu for run in runs) for name, runs in results.items()}
    for name, (*_, last) in results.items():
        print(
            f"{name:19} wall {wall[name]:4.0f} s (ours/this {wall['knowngood'] / wall[name]:.2f})  "
            f"CPU {cpu[name]:4.0f} s ({cpu['knowngood'] / cpu[name]:.2f})  "
            f"layers {human_size(last.stored)} stored of {human_size(last.summed)} summed  "
            f"engine's folder {human_size(last.disk)}"
        )


def main(rounds):
    tools.apt(*bootstrap.packages())
    results = {name: [] for name in CONTENDERS}
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        client = engines.client_folder(folder / "client")
        os.environ["DOCKER_CONFIG"] = str(client)
        os.environ["PATH"] = f"{client / 'bin'}{os.pathsep}{os.environ['PATH']}"
        jobs = render(folder)
        lent = secrets.gather(os.environ, Path.home()).write(folder / "secrets")
        for number in range(rounds):
            # Every other round runs backwards, so that nobody always warms the mirror's cache.
            for name in list(CONTENDERS)[:: -1 if number % 2 else 1]:
                results[name].append(measure(CONTENDERS[name], jobs, lent))
                print(f"{name}: {results[name][-1]}", file=sys.stderr)
    report(results)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
