"""The rules of compatibility. Each looks at one pair of things, and gives a finding or nothing."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from knowngood.cuda.compat import tables
from knowngood.cuda.compat.code import Code, best
from knowngood.cuda.compat.spelling import Driver
from knowngood.cuda.compat.tables import Architecture, Toolkit, Version, version
from knowngood.system.errors import InputError

WORKS, DEPENDS, FAILS = "works", "depends", "fails"
UNSUPPORTED = "arch-unsupported-by-toolkit"


class Finding(NamedTuple):
    verdict: str
    reason: str
    cause: str | None = None  # under `depends`, what goes wrong if the condition is not met
    depends_on: str | None = None


def worst(findings: Iterable[Finding | None]) -> Finding:
    """The first failure; failing that every condition together; failing that every reason."""
    found = [finding for finding in findings if finding]
    if failure := next((finding for finding in found if finding.verdict == FAILS), None):
        return failure
    reason = " ".join(finding.reason for finding in found)
    if unsure := [finding for finding in found if finding.verdict == DEPENDS]:
        conditions = "; and ".join(dict.fromkeys(str(finding.depends_on) for finding in unsure))
        return Finding(DEPENDS, reason, unsure[0].cause, conditions)
    return Finding(WORKS, reason)


def driver_and_gpu(driver: Driver | None, gpu: Architecture) -> Finding | None:
    if driver and gpu.unknown_to(driver.branch):
        reason = f"Driver {driver} is older than {gpu}, which needs {gpu.first_driver} or newer."
        return Finding(FAILS, reason, "driver-too-old")
    if driver and gpu.dropped_by(driver.branch):
        reason = f"Driver {driver} no longer supports {gpu}. The last branch that does is"
        return Finding(FAILS, f"{reason} {gpu.last_driver}.", "driver-dropped-gpu")
    return None


def driver_and_runtime(
    driver: Driver | None, cuda: Toolkit, *, datacentre: bool = False
) -> Finding | None:
    """`datacentre` says that the GPU is known to be of a kind that has forward compatibility."""
    if driver is None:
        return None
    enough = driver.at_least(cuda.floor)
    if enough is not False and not cuda.listed:
        return None
    needs = f"CUDA {cuda.name} needs at least driver {cuda.floor}"
    if enough is False:
        reason = f"{needs}, and {driver} is older."
        if not tables.forward_compatible(cuda, driver.branch):
            return Finding(FAILS, reason, "driver-too-old")
        package = f"cuda-compat-{cuda.name.replace('.', '-')}"
        if datacentre:
            reason += " This data-centre GPU can use forward compatibility instead."
            return Finding(DEPENDS, reason, "driver-too-old", f"{package} being installed")
        reason += f" Only a data-centre GPU with {package} (forward compatibility) gets round that."
        return Finding(FAILS, reason, "driver-too-old")
    if driver.branch >= cuda.paired_branch:
        return None
    if enough is None:
        condition = f"the driver being {cuda.floor} or newer"
        return Finding(DEPENDS, f"{needs}.", "driver-too-old", condition)
    return Finding(
        WORKS,
        f"Driver {driver} is older than CUDA {cuda.name}'s own ({cuda.paired_branch}), and runs it "
        "by minor-version compatibility.",
    )


def driver_and_ptx(
    driver: Driver | None, isa: Version, gpu: Architecture, floor: str = "0"
) -> Finding:
    """Whether the driver can compile PTX of this version. One not given is at least `floor`."""
    writer = tables.ptx_toolkit(isa)
    branch = writer.paired_branch
    ptx = f"PTX {isa[0]}.{isa[1]}"
    if not writer.listed:
        if driver and driver.branch < branch:
            return Finding(FAILS, f"{ptx} is too new for driver {driver}.", "ptx-too-new")
        reason = f"{ptx} is newer than the table, which ends at driver {branch}."
        return Finding(DEPENDS, reason, "ptx-too-new", f"the driver knowing {ptx}")
    needs = f"{ptx} (CUDA {writer.name}) needs driver {branch} or newer"
    if driver and driver.branch < branch:
        return Finding(FAILS, f"{needs}, and {driver} is older.", "ptx-too-new")
    if driver:
        return Finding(WORKS, f"Driver {driver} can compile {ptx}.")
    if gpu.dropped_by(branch):
        reason = f"{needs}, and the last branch for {gpu} is {gpu.last_driver}."
        return Finding(FAILS, reason, "ptx-too-new")
    if branch <= max(gpu.first_driver or 0, version(floor)[0]):
        return Finding(WORKS, f"Any driver that suits {gpu} and the toolkit can compile {ptx}.")
    condition = f"the driver being {gpu.drivers_from(branch)}"
    return Finding(DEPENDS, f"{needs}.", "ptx-too-new", condition)


def beyond_the_table(
    cuda: Toolkit | None, gpu: Architecture, driver: Driver | None
) -> Iterator[str]:
    """A warning for each that is newer than the tables."""
    newest = tables.newest_toolkit()
    guess = "so the answer is extrapolated."
    if cuda and not cuda.listed:
        yield f"CUDA {cuda.name} is newer than the table ({newest.name}), {guess}"
    if not gpu.listed:
        yield f"{gpu} is newer than the table (sm{max(tables.architectures())}), {guess}"
    if driver and driver.branch > newest.paired_branch:
        yield f"Driver {driver} is newer than the table ({newest.paired_branch}), {guess}"


def _cannot_compile(cuda: Toolkit, code: Code, what: object) -> str:
    reason = f"CUDA {cuda.name} cannot compile for {what}."
    able = [row for row in tables.toolkits().values() if row.released and code.compiled_by(row)]
    if not able:
        last = tables.architecture(code.sm).last
        return f"{reason} The last toolkit that can is {last}." if last else reason
    if version(cuda.name) < version(able[0].name):
        return f"{reason} The first toolkit that can is {able[0].name}."
    return f"{reason} The last toolkit that can is {able[-1].name}."


def _describe(code: Code, gpu: Architecture) -> str:
    if code.ptx:
        return f"There is no machine code for {gpu}, so the driver must compile the {code} PTX."
    if code.sm == gpu.sm:
        return f"There is native code for {gpu}."
    return f"The {code} code runs on {gpu}, which has the same major version."


def given_code(
    cuda: Toolkit, codes: tuple[Code, ...], gpu: Architecture, driver: Driver | None
) -> Finding:
    """Whether these targets can be compiled by `cuda`, and then run."""
    if rejected := next((code for code in codes if not code.compiled_by(cuda)), None):
        return Finding(FAILS, _cannot_compile(cuda, rejected, rejected), UNSUPPORTED)
    code = best(codes, gpu.sm)
    if code is None:
        reason = f"Code built for {', '.join(map(str, codes))} does not run on {gpu}."
        return Finding(FAILS, reason, "no-kernel-image")
    found = Finding(WORKS, _describe(code, gpu))
    if not code.ptx or not cuda.listed:
        return found
    ptx = driver_and_ptx(driver, version(cuda.ptx), gpu, cuda.floor)
    return ptx._replace(reason=f"{found.reason} {ptx.reason}")


def nearest_code(cuda: Toolkit, gpu: Architecture) -> Code | None:
    """The best target that a toolkit has for a GPU."""
    rows = [row for row in tables.architectures().values() if row.sm == gpu.sm or not row.tegra]
    sms = {row.sm for row in (*rows, gpu) if row.compiled_by(cuda)}
    return best((Code(ptx, sm) for sm in sms for ptx in (False, True)), gpu.sm)


def any_code(cuda: Toolkit, gpu: Architecture, driver: Driver | None) -> Finding:
    """Whether something that `cuda` compiles can run, when the targets are not known."""
    ptx = driver_and_ptx(driver, version(cuda.ptx), gpu, cuda.floor)
    if gpu.compiled_by(cuda) and not cuda.listed:
        return Finding(WORKS, f"CUDA {cuda.name} probably compiles native code for {gpu}.")
    if gpu.compiled_by(cuda):
        reason = f"CUDA {cuda.name} compiles native code for {gpu}."
        if ptx.verdict != WORKS:
            reason += f" Its PTX, where that is used, needs driver {tables.ptx_branch(cuda)}."
        if driver is None or ptx.verdict == WORKS:
            return Finding(WORKS, reason)
        condition = f"the binary holding machine code for sm{gpu.sm}, not only PTX"
        return Finding(DEPENDS, reason, ptx.cause, condition)
    reason = _cannot_compile(cuda, Code(False, gpu.sm), gpu)
    code = nearest_code(cuda, gpu)
    if code is None or (code.ptx and ptx.verdict == FAILS):
        return Finding(FAILS, reason, UNSUPPORTED)
    if code.ptx:
        reason += " Its PTX runs there, after the driver has compiled it, which can take minutes."
        return Finding(DEPENDS, reason, UNSUPPORTED, f"the binary holding PTX, such as {code}")
    reason += f" Its {code} code runs there, since the major version is the same."
    return Finding(DEPENDS, reason, UNSUPPORTED, f"the binary holding {code} code, or PTX")


def host_compiler(cuda: Toolkit, text: str) -> Finding:
    """Whether nvcc accepts a compiler written like `gcc 11`, `g++-12.2` or `clang15`."""
    match = re.fullmatch(r"(gcc|g\+\+|clang)(?:\+\+)?[ =@_-]*([0-9]{1,2})[.0-9]*", text.lower())
    if not match:
        raise InputError(f'"{text}" is not a host compiler. Write it like gcc-11 or clang-15.')
    major, cause = int(match[2]), "host-compiler-unsupported"
    name, oldest, newest = "GCC", cuda.min_gcc, cuda.gcc
    if match[1] == "clang":
        name, oldest, newest = "Clang", None, cuda.clang
    if newest is None or (major > newest and not cuda.listed):
        reason = f"The table does not say whether CUDA {cuda.name} accepts {name} {major}."
        return Finding(DEPENDS, reason, cause, "the limit in the toolkit's crt/host_config.h")
    if major > newest:
        reason = f"CUDA {cuda.name} accepts {name} up to {newest}, not {major}."
        return Finding(FAILS, reason, cause)
    if oldest and major < oldest:
        return Finding(FAILS, f"CUDA {cuda.name} needs {name} {oldest} or newer.", cause)
    return Finding(WORKS, f"CUDA {cuda.name} accepts {name} {major}.")
