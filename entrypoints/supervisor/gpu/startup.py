"""The start-up check: can this image run on this host?"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from knowngood.cuda.compat.code import Code, best
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.gate.protocol import Spec
from supervisor.settings import Image
from supervisor.verdict import Verdict, failed, inconclusive

_DRIVER_CAUSES = ("driver-too-old", "ptx-too-new")


@dataclass(frozen=True)
class Finding:
    cause: str | None  # None for a warning
    message: str  # one sentence


def check_here(image: Image, env: Mapping[str, str]) -> Finding | None:
    from knowngood.cuda.host.nvml import this_host  # slow to import, and the CPU needs none of it

    return check(image, this_host().possibly_given(env))


def check(image: Image, host: Host) -> Finding | None:
    if not host.gpus:
        return _without_gpu(image, host)
    if _older(host.driver, image.min_driver) and not _has_compatibility_libraries(image, host):
        return Finding(
            "driver-too-old",
            f"this CUDA {image.cuda} image needs driver {image.min_driver} or newer, but the host "
            f"has {host.driver}: update the driver, or use an image for {_driver_cuda(host)}.",
        )
    findings = [_check_gpu(image, host, gpu) for gpu in host.gpus]
    unfit = [finding for finding in findings if finding and finding.cause]
    if len(unfit) == len(findings):
        return unfit[0]
    if unfit:  # the program may well choose one of the others
        return Finding(None, unfit[0].message)
    return next(filter(None, findings), None)


def mismatch(spec: Spec, host: Host) -> Verdict | None:
    """Why a gate on this host would say nothing about the cell."""
    if not host.gpus:
        return inconclusive(host.cause, f"The cell needs an {spec.gpu} GPU, but {host.trouble}.")
    if sum(gpu.sm == spec.gpu for gpu in host.gpus) < spec.gpus:
        found = ", ".join(f"{gpu.name} ({gpu.sm})" for gpu in host.gpus)
        reason = f"The cell needs {spec.gpus} x {spec.gpu}, but this job was given {found}."
        return inconclusive("gpu-mismatch", reason)
    if spec.driver is not None and _version(host.driver)[:1] != (spec.driver,):
        reason = f"The cell needs driver branch {spec.driver}, but the host has {host.driver}."
        return inconclusive("gpu-mismatch", reason)
    return None


def refusal(spec: Spec, image: Image, host: Host) -> Verdict | None:
    """An image that would refuse to start here must not pass here."""
    finding = check(image, host)
    if finding is None or finding.cause is None:
        return None
    reason = finding.message[0].upper() + finding.message[1:]
    if finding.cause in _DRIVER_CAUSES and spec.driver is None:  # another host may suit the cell
        return inconclusive(finding.cause, reason)
    return failed(finding.cause, reason)


def _without_gpu(image: Image, host: Host) -> Finding:
    if host.cause == "gpu-unproven":
        return Finding(None, f"{host.trouble}, so the GPU and its driver were not checked.")
    advice = {
        "driver-library-mismatch": "reboot the host or reload its driver",
        "gpu-lost": "have the host's GPU and driver looked at",
    }.get(host.cause, "start it with `--gpus all` (Apptainer: `--nv`)")
    return Finding(
        host.cause,
        f"this image needs an {image.gpu} GPU, but {host.trouble}: {advice}, "
        "or put `--cpu` after the image's name to use the CPU.",
    )


def _check_gpu(image: Image, host: Host, gpu: Gpu) -> Finding | None:
    code = best(filter(None, map(Code.parse, image.archs)), int(gpu.sm[2:])) if gpu.sm else None
    if image.archs and gpu.sm and not code:
        return Finding(
            "no-kernel-image",
            f"this image is built for {image.gpu} and has no code that the {gpu.name} ({gpu.sm}) "
            f"can run: use an image for {gpu.sm}, which `knowngood pick` finds.",
        )
    if code and code.ptx and _older(host.driver, image.ptx_driver):
        return Finding(
            "ptx-too-new",
            f"on the {gpu.name} ({gpu.sm}) this image needs driver {image.ptx_driver} or newer to "
            f"compile its PTX, but the host has {host.driver}: update the driver, or use an image "
            f"for {gpu.sm} and {_driver_cuda(host)}.",
        )
    if gpu.sm == image.gpu:
        return None
    return Finding(
        None,
        f"this image is built for {image.gpu}; it {'should' if code else 'may'} run on the "
        f"{gpu.name} ({gpu.sm}), but is unproven there.",
    )


def _has_compatibility_libraries(image: Image, host: Host) -> bool:
    """With forward-compatibility libraries, an old driver supports the image's CUDA after all."""
    return bool(image.cuda) and host.cuda >= _version(image.cuda)


def _driver_cuda(host: Host) -> str:
    return "CUDA {}.{} or older".format(*host.cuda) if host.cuda else "an older CUDA"


def _version(text: str | None) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text or "")))


def _older(version: str | None, than: str | None) -> bool:
    return bool(version) and _version(version) < _version(than)
