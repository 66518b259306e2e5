"""From a framework's layer to the ordered steps of an image, least-changing first."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from knowngood.matrix.layers.choose import choose, within
from knowngood.matrix.layers.layer import Build, Layer, fill
from knowngood.matrix.layers.recipe import PORTABLE_GLIBC, Base, Needs, Stack, Step, Unavailable
from knowngood.matrix.target import Target
from knowngood.matrix.workload import OCRFIX, Workload
from knowngood.system.errors import InputError, did_you_mean

SM = "{{ sm }}"
MOUNTS = "{{ mounts }}"
INSTALLER, COMPILER, WORKLOAD_PACKAGES = "installer", "compiler", "workload-packages"
_COPIES_ON_DISK = 3.5  # the layer, its compressed form, the downloads, and the loaded image
_GLIBC = {"bullseye": "2.31", "bookworm": "2.36", "trixie": "2.40"}
_REFERENCE = re.compile(r"[A-Za-z0-9][\w.:/@-]*", re.ASCII)


class Request(NamedTuple):
    """All that a stack depends on. The GPU is not part of it."""

    framework: str
    release: str | None
    cuda: str | None
    base: str | None
    ocrfix: bool = True
    python: str | None = None
    conda: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    requirements: bool = False
    pip: tuple[str, ...] = ()

    @property
    def has_packages(self) -> bool:
        return bool(self.conda or self.apt or self.pip or self.requirements)

    @classmethod
    def of(cls, target: Target, work: Workload | None) -> "Request":
        ocrfix, work = work is None, work or OCRFIX
        return cls(
            framework=target.framework,
            release=target.version,
            cuda=target.cuda,
            base=target.base,
            ocrfix=ocrfix,
            python=target.python or work.python,
            conda=work.conda + target.conda,
            apt=work.apt + target.apt,
            requirements=bool(work.requirements),
            pip=work.pip + target.pip,
        )


def assemble(layers: Mapping[str, Layer], request: Request) -> Stack:
    if request.python and not within(request.python, ">=3.6"):
        raise Unavailable(f"Images have Python 3.6 or later, not {request.python}.")
    name, release, cuda, base, *_ = request
    python = request.python and ".".join(request.python.split(".")[:2])
    build = choose(layers[name], name, cuda, bool(base), release, python)
    assembly = _Assembly(layers, request, build)

    top = framework = assembly.add(name)
    if request.has_packages:
        top = assembly.add_workload_packages(top)
    for later in (build.then, "versions", "supervisor", "ocrfix" * request.ocrfix, "workload"):
        if later:
            top = assembly.add(later, top)
    return Stack(
        steps=tuple(assembly.steps.values()),
        framework=framework,
        release=assembly.values["release"],
        nvcc=assembly.values["nvcc"],
        archs=assembly.filled(layers[name], build.archs),
        gpu_libraries=build.gpu_libraries if cuda else (),
        optional_libraries=build.optional_libraries if cuda else (),
        size=int(sum(row.size for row in assembly.rows) * _COPIES_ON_DISK * 1e9),
        minutes=sum(row.minutes for row in assembly.rows),
    )


class _Assembly:
    def __init__(self, layers: Mapping[str, Layer], request: Request, build: Build) -> None:
        self.layers, self.request, self.build = layers, request, build
        self.steps: dict[str, Step] = {}
        self.rows: list[Build] = []
        self._open: list[str] = []
        self.values = {
            "framework": request.framework,
            "release": request.release or build.release,
            "python": request.python or build.python or "3.11",
            "cuda": request.cuda or "",
            "cuda_major": (request.cuda or "").partition(".")[0],
            "base": request.base or "",
            "sm": SM,
            "mounts": MOUNTS,
            **build.values,
        }
        self.values["nvcc"] = fill(build.nvcc, self.values, layers[request.framework].file)
        if not re.fullmatch(r"[\w.+]*", self.values["release"] + self.values["python"], re.ASCII):
            raise InputError(f"{request.framework}: a version has letters, digits and dots only.")

    def filled(self, layer: Layer, lines: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(fill(line, self.values, layer.file) for line in lines)

    def add(self, name: str, below: Step | None = None) -> Step:
        """The step of that layer, after all it depends on. With no `from`, it goes on `below`."""
        if name not in self.steps:
            layer = self._layer(name)
            self._open.append(name)
            self.steps[name] = self._step(layer, self._row(layer), below)
            self._open.pop()
        return self.steps[name]

    def add_workload_packages(self, below: Step) -> Step:
        request = self.request
        if request.requirements or request.pip:
            self.add(COMPILER)
        step = self.add(WORKLOAD_PACKAGES, below)
        needs = replace(
            step.needs,
            conda=step.needs.conda + request.conda,
            pip=step.needs.pip + request.pip,
            apt=step.needs.apt + request.apt,
            requirements=request.requirements,
            cuda=(request.cuda or "") if request.conda else step.needs.cuda,
            glibc=_GLIBC.get(step.base.suite or "", PORTABLE_GLIBC),
        )
        self.steps[step.name] = replace(step, needs=needs)
        return self.steps[step.name]

    def _layer(self, name: str) -> Layer:
        asker = self.layers[self._open[-1] if self._open else self.request.framework].file
        if name in self._open:
            raise InputError(f"{asker}: layers form a circle: {' > '.join([*self._open, name])}.")
        if name not in self.layers:
            raise InputError(f'{asker}: no layer "{name}".{did_you_mean(name, self.layers)}')
        return self.layers[name]

    def _row(self, layer: Layer) -> Build:
        request = self.request
        if layer.name == request.framework:
            return self.build
        return choose(layer, request.framework, request.cuda, bool(request.base))

    def _step(self, layer: Layer, row: Build, below: Step | None) -> Step:
        values = {**self.values, **row.values}
        parent = None if row.image else self.add(row.parent) if row.parent else below
        if not parent and not row.image:
            raise InputError(f"{layer.file}: say what it builds on, such as `from: interpreter`.")
        needs = self._needs(layer, row, values)
        for used in (INSTALLER,) * (needs.installs and row.install) + row.uses:
            self.add(used)
        self.rows.append(row)
        fragment = layer.folder / (row.dockerfile or "Dockerfile")
        return Step(
            name=layer.name,
            about=fill(row.about, values, layer.file),
            folder=layer.folder,
            parent=parent,
            base=parent.base if parent else _base(layer, row, values),
            needs=needs,
            prefix=row.prefix,
            install=row.install,
            remove=self.filled(layer, row.remove),
            bundles=row.bundles,
            fragment=fill(layer.fragments[row.dockerfile], values, fragment),
            revision=row.revision,
            tool=row.tool,
        )

    def _needs(self, layer: Layer, row: Build, values: Mapping[str, str]) -> Needs:
        shared = {name: value for name, value in values.items() if name not in ("sm", "mounts")}

        def filled(lines: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(fill(line, shared, layer.file) for line in lines)

        return Needs(
            conda=filled(row.conda),
            pip=filled(row.pip),
            apt=filled(row.apt),
            components=row.components,
            sources=filled(row.sources),
            skip=row.skip,
            provides=tuple(f"{name}=={values['release']}" for name in row.provides),
            constraints=filled(row.constraints),
            cuda=values["cuda"] if row.conda and row.cuda else "",
        )


def _base(layer: Layer, row: Build, values: Mapping[str, str]) -> Base:
    reference = fill(row.image, values, layer.file)
    if not _REFERENCE.fullmatch(reference):
        raise InputError(f"{reference!r} is not the name of an image, such as debian:12.")
    return Base(f"{layer.name.upper().replace('-', '_')}_IMAGE", reference, row.suite or None)
