"""Which builds suit both a project and some GPUs: the blocks of its first matrix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

from packaging.version import Version

from knowngood.cuda import catalogue, compat
from knowngood.cuda.catalogue import CONDA, PYPI, FrameworkBuild
from knowngood.images.lock import conda, names, pip, uv
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.layers.published import PYTHONS, python_of
from knowngood.matrix.plan import Cell, Planner
from knowngood.matrix.target import CPU, Target
from knowngood.matrix.workload import Workload
from knowngood.pipeline.starting.survey import Guess, Survey
from knowngood.system import console
from knowngood.system.errors import HostError, InputError

_USUAL_PYTHON = "3.11"
_MOST_PYTHONS_TRIED = 4
# Their wheels are compiled against PyTorch's own build, which conda-forge's is not.
_NEED_THE_WHEEL = {"torchtext", "torchdata", "xformers", "dgl", "kaolin", "vllm"}


@dataclass(frozen=True)
class Machine:
    gpus: Sequence[str]  # generations
    driver: str | None
    why: str


@dataclass
class Block:
    framework: str
    release: str | None
    python: Guess[str] | None
    why: str
    cuda: str | None = None
    gpus: list[str] = field(default_factory=lambda: [CPU])
    source: Guess[str] | None = None


def blocks_for(
    found: Survey, machine: Machine, library: LayerLibrary, agrees: Callable[[str], bool]
) -> list[Block]:
    """The CPU's comes first. `agrees` is asked before another release is taken for a GPU."""
    chooser = _Chooser(found, machine, library)
    blocks = [chooser.for_the_cpu()]
    for gpu in machine.gpus:
        block = chooser.for_gpu(blocks[0], gpu)
        if block is None:
            console.warn(f"No build of {found.framework.value} runs on {gpu} with this driver.")
        elif block.release == blocks[0].release or agrees(block.why):
            same = (each for each in blocks if replace(each, gpus=block.gpus) == block)
            if twin := next(same, None):
                twin.gpus.append(gpu)
            else:
                blocks.append(block)
    return blocks


class _Chooser:
    def __init__(self, found: Survey, machine: Machine, library: LayerLibrary) -> None:
        self._found, self._machine, self._name = found, machine, found.framework.value
        self._planner = Planner(library, Workload(command="train"))
        self._builds = catalogue.builds(self._name)
        self._day = found.as_of.value if found.as_of else date.today()
        self._unbuilt = cache(self._count_unbuilt)

    def for_the_cpu(self) -> Block:
        if not self._builds:
            python = self._python(PYTHONS) if self._name == "python" else None
            return Block(self._name, None, python, self._found.framework.why)
        release = self._release()
        here = [b for b in self._builds if b.release == release.value and b.cuda is None]
        wheel = next(build for build in here if build.source == PYPI)
        block = Block(self._name, release.value, self._python(wheel.pythons), release.why)
        if here[0] is not wheel and not self._is_sure(here[0], block):
            why = "`pytorch` is smaller, if PyTorch's own index can be reached"
            block.source = Guess(PYPI, why)
        return block

    def for_gpu(self, first: Block, gpu: str) -> Block | None:
        """The same release if it can run there; or else the nearest that can."""
        driver, able = self._machine.driver, []
        for block in self._candidates(first, gpu):
            cell = self._cell(block)
            if cell.recipe and (not driver or cell.suits(driver)):
                is_admitted = block.release == first.release or self._found.admits(
                    block.release or "0"
                )
                able.append(((not is_admitted, bool(cell.warnings)), block))
        return min(able, key=lambda pair: pair[0])[1] if able else None

    def _candidates(self, first: Block, gpu: str) -> Iterator[Block]:
        why = self._machine.why
        if not self._builds:
            cudas = sorted(compat.toolkits_for(gpu), key=self._cuda_order)
            yield from (replace(first, cuda=cuda, gpus=[gpu], why=why) for cuda in cudas)
            return
        releases = sorted({build.release for build in self._builds}, key=Version)
        start = releases.index(first.release or "")

        def order(build: FrameworkBuild) -> tuple[object, ...]:
            distance = releases.index(build.release) - start
            is_other, *fit = self._cuda_order(build.cuda or "")
            return (
                not self._found.admits(build.release),
                abs(distance - 0.1),
                is_other,
                not build.listed,
                *fit,
            )

        wheels = [build for build in self._builds if build.cuda and build.source != CONDA]
        for build in sorted(wheels, key=order):
            # Code that runs only by way of PTX takes minutes to start, where it starts at all.
            own_code = build.archs and any(a.startswith(f"sm_{gpu[2:-1]}") for a in build.archs)
            if not (own_code or compat.can_target(build.cuda or "", gpu)):
                continue
            block = Block(self._name, build.release, first.python, why, build.cuda, [gpu])
            usual = next(
                b for b in self._builds if (b.release, b.cuda) == (build.release, build.cuda)
            )
            block.source = None if usual is build else Guess(build.source, "PyTorch's own build")
            if not (first.python and first.python.value in build.pythons):
                block.python = self._python(build.pythons, check=False)
            if build.release != first.release:
                block.why = (
                    f"{self._name} {first.release} cannot run on {gpu}. "
                    f"{build.release} is the nearest release that can"
                )
            yield block

    def _cuda_order(self, cuda: str) -> tuple[bool, bool, int, int]:
        """What the files name; then what the driver fully supports; then what most drivers do."""
        version, driver = Version(cuda), self._machine.driver
        is_beyond = version > Version((driver and compat.driver_cuda(driver)) or cuda)
        return cuda != self._found.files.cuda, is_beyond, version.major, -version.minor

    def _cell(self, block: Block) -> Cell:
        target = Target(
            *(self._name, self._name, block.release, block.cuda, block.gpus[0]),
            python=block.python.value if block.python else None,
            source=block.source.value if block.source else None,
        )
        return self._planner.cell(target, compat.branch_of(self._machine.driver))

    def _release(self) -> Guess[str]:
        found, wanted = self._found, self._found.releases
        wheels = [build for build in self._builds if build.source == PYPI and build.cuda is None]
        admitted = [build for build in wheels if found.admits(build.release)]
        if not admitted:
            pins = [Version(each.version.rstrip(".*")) for each in wanted.value]
            nearest = next((b for b in wheels if Version(b.release) <= max(pins)), wheels[-1])
            if self._name == "tensorflow" and max(pins).major < 2:
                nearest = next(build for build in wheels if build.release.startswith("1."))
            why = (
                f"{wanted.why} asks for {wanted.value}, which the catalogue lacks. This is nearest"
            )
            console.warn(f"{why}: {self._name} {nearest.release}.")
            return Guess(nearest.release, why)
        pythons = found.pythons.value
        admitted = [b for b in admitted if any(map(pythons.contains, b.pythons))] or admitted
        out = [build for build in admitted if build.day and build.day <= self._day]
        usual = Version(catalogue.default_release(self._name, None) or "0")
        if not found.as_of:
            out = [build for build in out if Version(build.release) <= usual] or out
        if self._name == "tensorflow" and Version(admitted[0].release).major < 2:
            out = admitted  # 1.15's patch releases only mend it
        when = "the newest of its time" if found.as_of and len(admitted) > 1 else ""
        why = "; ".join(filter(None, (wanted.why or found.framework.why, when)))
        return Guess((out[0] if out else admitted[-1]).release, why)

    def _python(self, offered: Sequence[str], *, check: bool = True) -> Guess[str]:
        """Of those that the files admit, the one of its time, unless another has more wheels."""
        wanted = self._found.pythons
        offered = [each for each in offered if each in PYTHONS]
        admitted = [p for p in offered if f"{p}.0" in wanted.value or f"{p}.9" in wanted.value]
        usual = Version(min(python_of(self._day), _USUAL_PYTHON, key=Version)).minor
        order = sorted(admitted or offered, key=lambda p: abs(Version(p).minor - usual + 0.1))
        tried = order[:_MOST_PYTHONS_TRIED]
        best = tried[0]
        if check and len(tried) > 1 and self._unbuilt(best):
            best = min(tried, key=self._unbuilt)
        if best != tried[0]:
            return Guess(best, "the pinned packages have wheels for it")
        is_asked = admitted and wanted.why
        return Guess(
            best, wanted.why if is_asked else "usual for the code and framework of its time"
        )

    def _count_unbuilt(self, python: str) -> int:
        """The pinned packages with no wheel for that Python. Without a network, none."""
        pins = [
            str(each.parsed)
            for name, each in self._found.named.items()
            if each.specifier and "://" not in each.text and name not in names.FRAMEWORKS
            if name not in names.TIED_TO_TORCH and not names.CUDA_WHEEL.fullmatch(name)
        ]
        day = self._found.as_of.value.isoformat() if self._found.as_of else ""
        lacking = 0
        while pins:
            try:
                problem = uv.Problem(python, "2.36", pins, as_of=day, alone=True)
                return lacking + len(pip.solve(problem, {}).from_source)
            except uv.Unsolvable as error:
                said = set(str(error).replace("=", " ").replace("<", " ").replace(">", " ").split())
                rest = [pin for pin in pins if names.on_pypi(pip.name_of(pin)) not in said]
                lacking, pins = lacking + 2, rest if len(rest) < len(pins) else []
            except (HostError, InputError):
                break
        return lacking

    def _is_sure(self, build: FrameworkBuild, block: Block) -> bool:
        """Whether conda-forge has this build, for that Python and with the companions needed."""
        wanted = {*self._found.named, *self._found.imported.packages}
        if build.source != CONDA or wanted & _NEED_THE_WHEEL or block.python is None:
            return False
        wanted |= {"torchvision"} if wanted & {"timm", "torch-fidelity", "lpips"} else set()
        recipe = self._cell(block).recipe
        if recipe is None or recipe.stack.framework is None:
            return False
        needs = recipe.stack.framework.needs
        specs = [f"python={block.python.value}", *needs.conda]
        specs += [build.conda_spec(name) for name in wanted & build.companions.keys()]
        with suppress(HostError):
            try:
                conda.solve(specs, {}, "", needs.glibc)
            except InputError:
                return False
        return True
