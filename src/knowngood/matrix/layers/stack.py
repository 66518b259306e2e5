"""From a framework's layer to the ordered steps of an image, least-changing first."""

import re
from collections.abc import Mapping
from dataclasses import replace

from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.matrix.layers.choose import choose, within
from knowngood.matrix.layers.layer import Build, Layer, fill
from knowngood.matrix.layers.published import choose_published, python_for
from knowngood.matrix.layers.recipe import (
    PORTABLE_GLIBC,
    Base,
    Needs,
    Request,
    Stack,
    Step,
    Unavailable,
)
from knowngood.system.errors import InputError, did_you_mean

SM = "{{ sm }}"
MOUNTS = "{{ mounts }}"
COMPILERS = "{{ compilers }}"
INSTALLER, COMPILER, TOOLKIT = "installer", "compiler", "toolkit"
WORKLOAD_PACKAGES, WORKLOAD_BUILD = "workload-packages", "workload-build"
_COPIES_ON_DISK = 3.5  # the layer, its compressed form, the downloads, and the loaded image
_GLIBC = {"bullseye": "2.31", "bookworm": "2.36", "trixie": "2.40"}
_REFERENCE = re.compile(r"[A-Za-z0-9][\w.:/@-]*", re.ASCII)


def assemble(layers: Mapping[str, Layer], request: Request) -> Stack:
    if request.python and not within(request.python, ">=3.6"):
        raise Unavailable(f"Images have Python 3.6 or later, not {request.python}.")
    name, release, cuda, base, *_ = request
    published = None
    if layers[name].catalogue:
        if request.ocrfix and name != "torch":
            raise Unavailable(f'ocrfix has no trainer for {name}. Add a "workload" of your own.')
        published, build = choose_published(layers[name], request)
    elif request.source:
        raise Unavailable(f'{name} is not in the catalogue, so it takes no "source".')
    else:
        build = choose(layers[name], name, cuda, bool(base), release, request.minor_python)
    assembly = _Assembly(layers, request, build, published)

    top = framework = assembly.add(name)
    if request.compiler:
        top = assembly.add("kept-compiler", top)
    if request.has_packages:
        top = assembly.add_workload_packages(top)
    for later in (build.then, "versions", "supervisor", "ocrfix" * request.ocrfix, "workload"):
        if later:
            top = assembly.add(later, top)
    if request.builds:
        assembly.add(WORKLOAD_BUILD, top)
    return Stack(
        steps=tuple(assembly.steps.values()),
        framework=framework,
        release=assembly.values["release"],
        nvcc=assembly.values["nvcc"],
        archs=published.archs if published else assembly.filled(layers[name], build.archs),
        gpu_libraries=build.gpu_libraries if cuda else (),
        optional_libraries=build.optional_libraries if cuda else (),
        size=int(sum(row.size for row in assembly.rows) * _COPIES_ON_DISK * 1e9),
        minutes=sum(row.minutes for row in assembly.rows),
        cuda=cuda,
        published=published,
        names_release=bool(release),
    )


class _Assembly:
    def __init__(
        self,
        layers: Mapping[str, Layer],
        request: Request,
        build: Build,
        published: FrameworkBuild | None,
    ) -> None:
        self.layers, self.request, self.build, self.published = layers, request, build, published
        self.steps: dict[str, Step] = {}
        self.rows: list[Build] = []
        self._open: list[str] = []
        release = request.release or build.release
        if published:
            release = release.partition("+")[0] or published.release
        self.values = {
            "framework": request.framework,
            "release": release,
            "suffix": published.suffix if published else "",
            "python": request.python or python_for(build, published, request.as_of),
            "cuda": request.cuda or "",
            "cuda_major": (request.cuda or "").partition(".")[0],
            "cuda_digits": (request.cuda or "").replace(".", ""),
            "base": request.base or "",
            "sm": SM,
            "mounts": MOUNTS,
            "compilers": COMPILERS,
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
        if request.requirements or request.pip or request.builds:
            self.add(COMPILER)
            if request.cuda:
                self._add_toolkit()
        step = self.add(WORKLOAD_PACKAGES, below)
        needs = replace(
            step.needs,
            conda=step.needs.conda + request.conda,
            pip=step.needs.pip + request.pip,
            apt=step.needs.apt + request.apt,
            requirements=request.requirements or request.builds,
            as_of=request.as_of.isoformat() if request.as_of else "",
            cuda=(request.cuda or "") if request.conda else step.needs.cuda,
            glibc=_GLIBC.get(step.base.suite or "", PORTABLE_GLIBC),
        )
        self.steps[step.name] = replace(step, needs=needs)
        return self.steps[step.name]

    def _add_toolkit(self) -> None:
        """Without `build`, only the lock can tell whether any package needs it."""
        self.add(INSTALLER)
        steps, rows = len(self.steps), len(self.rows)
        self.add(TOOLKIT)
        if not self.request.builds:
            del self.rows[rows:]
            for name in list(self.steps)[steps:]:
                self.steps[name] = replace(self.steps[name], for_extensions=True)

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
            base=parent.base if parent and not row.apt_from else _base(layer, row, values),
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
        shared = {name: value for name, value in values.items() if "{{" not in value}
        day = self.published.settled if self.published and row.dated else None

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
            as_of=day.isoformat() if day else "",
        )


def _base(layer: Layer, row: Build, values: Mapping[str, str]) -> Base:
    if bool(row.apt_from) != bool(row.apt_version) or (row.apt_from and (row.image or row.install)):
        raise InputError(
            f"{layer.file}: `apt_from` goes with `apt_version`, `from` and `install: false`."
        )
    reference = fill(row.image or row.apt_from, values, layer.file)
    if not _REFERENCE.fullmatch(reference):
        raise InputError(f"{reference!r} is not the name of an image, such as debian:12.")
    return Base(
        f"{layer.name.upper().replace('-', '_')}_IMAGE",
        reference,
        row.suite or None,
        row.apt_version,
    )
