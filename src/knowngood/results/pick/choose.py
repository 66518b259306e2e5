"""The best published image for a host: proven there if possible, never one that failed there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from knowngood.cuda.compat import names
from knowngood.cuda.compat.spelling import HOW_TO_FIND_SM
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.matrix.target import CPU
from knowngood.results.known_good import Image, KnownGood
from knowngood.results.pick.fit import Evidence, Fit, judge

_NO_LIST = "No images are known. Run this beside a matrix, or give --from known-good.json."


@dataclass(frozen=True)
class Choice:
    host: Host
    fit: Fit | None
    reason: str
    each: dict[str, Fit]  # the best for each generation alone
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        image = self.fit.image if self.fit else None
        return {
            "driver": self.host.driver,
            "gpus": [self._gpu_json(gpu) for gpu in self.host.gpus],
            "image": image and image.reference,
            "cell": image and image.cell,
            "digest": image and image.digest,
            "tags": list(image.tags) if image else [],
            "extrapolated": self.fit and self.fit.evidence != Evidence.EXACT,
            "reason": self.reason,
            "notes": list(self.notes),
        }

    def _gpu_json(self, gpu: Gpu) -> dict[str, Any]:
        alone = self.each.get(gpu.sm or "")
        image = alone and alone.image.reference
        return {"index": gpu.index, "name": gpu.name, "sm": gpu.sm, "image": image}


def choose(host: Host, published: KnownGood | None, framework: str | None = None) -> Choice:
    revoked = {entry.digest for entry in published.revoked} if published else set()
    images = [
        image
        for image in (published.images if published else ())
        if image.digest not in revoked and framework in (None, image.framework)
    ]
    kinds = list(dict.fromkeys(gpu.sm for gpu in host.gpus if gpu.sm))
    if arm := next((gpu for gpu in host.gpus if names.is_arm(gpu.name)), None):
        reason = f"Images are for x86-64, and the {arm.name} comes with an Arm processor."
        return Choice(host, None, reason, {}, host.notes)
    each = {sm: found for sm in kinds if (found := _best(images, [sm], host.driver))}
    obstacle = host.fault or _untold(host)
    if not obstacle and (fit := _best(images, kinds or [CPU], host.driver)):
        return Choice(host, fit, fit.reason, each, (*host.notes, *fit.warnings))
    reason = obstacle or (_nothing_fits(images, kinds, host.driver) if published else _NO_LIST)
    alone = (f"For the {sm} GPUs alone: {found.image.reference}" for sm, found in each.items())
    return Choice(host, None, reason, each, (*host.notes, *alone))


def _untold(host: Host) -> str | None:
    unknown = " and ".join(dict.fromkeys(f'"{gpu.name}"' for gpu in host.gpus if not gpu.sm))
    if not unknown:
        return None
    return (
        f"The generation of {unknown} cannot be told from the name. Run `{HOW_TO_FIND_SM}` there "
        "(before driver 510, without compute_cap), and give that output instead."
    )


def _best(images: Sequence[Image], kinds: Sequence[str], driver: str | None) -> Fit | None:
    """An image is as good as its weakest evidence. Ties go to the first listed."""
    ranked = []
    for image in images:
        judged = [judge(image, kind, driver) for kind in kinds]
        fits = [fit for fit in judged if isinstance(fit, Fit)]
        if len(fits) == len(kinds):
            evidence = sorted((fit.evidence for fit in fits), reverse=True)
            reason = " ".join(fit.reason for fit in fits)
            warnings = tuple(dict.fromkeys(text for fit in fits for text in fit.warnings))
            ranked.append((evidence, Fit(image, evidence[0], reason, warnings)))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _nothing_fits(images: Sequence[Image], kinds: Sequence[str], driver: str | None) -> str:
    if not kinds:
        return "There is no GPU, and no published image for the CPU."
    where = " and ".join(kinds) + (f" with driver {driver}" if driver else "")
    nearest = sorted((i for i in images if i.cuda), key=lambda image: image.gpu not in kinds)
    reasons = [
        f"{image.cell}: {why}"
        for image in nearest[:3]
        for why in [judge(image, kind, driver) for kind in kinds]
        if isinstance(why, str)
    ]
    return " ".join([f"No published image fits {where}.", *reasons])
