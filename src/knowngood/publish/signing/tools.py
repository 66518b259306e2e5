"""cosign and syft. Both talk to the image's registry and to nothing else."""

import base64
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knowngood.system.errors import HostError, InputError

SIGNATURE = "https://sigstore.dev/cosign/sign/v1"
SBOM = "https://cyclonedx.org/bom"

# Before it, cosign cannot sign over plain HTTP; and 2.5 cannot be kept off the public services.
_OLDEST_COSIGN = (3, 0, 3)
_NEEDED = f"cosign {'.'.join(map(str, _OLDEST_COSIGN))} or later"

# What cosign says when it could look, and found nothing that the key had signed.
_NOT_SIGNED = ("no signatures found", "no matching signatures", "no matching attestations")
_NOT_SIGNED_AS = "none of the attestations matched"


@dataclass(frozen=True)
class Cosign:
    scratch: Path
    plain_http: bool

    @classmethod
    @contextmanager
    def open(cls, *, plain_http: bool) -> Iterator["Cosign"]:
        """Empty lists of services and roots replace the public Sigstore ones."""
        _check_version()
        with tempfile.TemporaryDirectory(prefix="knowngood-") as name:
            for kind in ("signing-config", "trusted-root"):
                _call(["cosign", kind, "create", f"--out={name}/{kind}"])
            yield cls(Path(name), plain_http)

    def sign(self, image: str, key: str) -> None:
        _call(["cosign", "sign", *self._signing(key), image])

    def attest(self, image: str, key: str, kind: str, predicate: str) -> None:
        (path := self.scratch / "predicate").write_text(predicate, encoding="utf-8")
        what = [f"--type={kind}", f"--predicate={path}"]
        _call(["cosign", "attest", *self._signing(key), *what, image])

    def kinds(self, image: str, public: str) -> set[str]:
        """What the key has signed for this digest. `verify` alone also passes on a mere SBOM."""
        said = self._verify(["verify"], image, public)
        return {each["critical"]["type"] for each in json.loads(said or "[]")}

    def predicates(self, image: str, public: str, kind: str) -> list[Any]:
        """The key's statements of one kind about this digest."""
        said = self._verify(["verify-attestation", f"--type={kind}"], image, public)
        payloads = (json.loads(line)["payload"] for line in said.splitlines())
        statements = (json.loads(base64.b64decode(payload)) for payload in payloads)
        digest = image.rpartition(":")[2]
        return [
            statement["predicate"]
            for statement in statements
            if statement["predicateType"] == kind
            and any(subject["digest"].get("sha256") == digest for subject in statement["subject"])
        ]

    def _shared(self, key: str) -> list[str]:
        insecure = ["--allow-http-registry"] * self.plain_http
        return [f"--key={key}", f"--trusted-root={self.scratch}/trusted-root", *insecure]

    def _signing(self, key: str) -> list[str]:
        return [*self._shared(key), f"--signing-config={self.scratch}/signing-config", "--yes"]

    def _verify(self, command: Sequence[str], image: str, public: str) -> str:
        try:
            return _call(
                ["cosign", *command, *self._shared(public), "--insecure-ignore-tlog", image]
            )
        except HostError as error:
            if any(phrase in str(error) for phrase in (*_NOT_SIGNED, _NOT_SIGNED_AS)):
                return ""
            if "loading public key" in str(error) or "loading verifier" in str(error):
                raise InputError(f"{public} is not a cosign public key. {error}") from error
            raise


def _check_version() -> None:
    """A build that states no version is given the benefit of the doubt."""
    found = re.search(r"GitVersion:\s*v?(\d+)\.(\d+)\.(\d+)", _call(["cosign", "version"]))
    if found and tuple(map(int, found.groups())) < _OLDEST_COSIGN:
        raise HostError(f"cosign {'.'.join(found.groups())} is too old. Install {_NEEDED}.")


def public_key(key: str) -> str:
    return _call(["cosign", "public-key", f"--key={key}"])


def sbom(image: str, *, plain_http: bool) -> str:
    """The packages that the image holds, as CycloneDX."""
    settings = {
        "SYFT_CHECK_FOR_APP_UPDATE": "false",
        "SYFT_FILE_METADATA_SELECTION": "none",
        "SYFT_REGISTRY_INSECURE_USE_HTTP": json.dumps(plain_http),
        "TMPDIR": os.environ.get("TMPDIR", "/var/tmp"),  # it unpacks every layer
    }
    options = ["--output=cyclonedx-json", "--select-catalogers=+conda-meta-cataloger"]
    return _call(["syft", "scan", *options, f"registry:{image}"], settings)


def _call(command: Sequence[str], settings: Mapping[str, str] = {}) -> str:
    try:
        done = subprocess.run(
            command,
            env={"COSIGN_PASSWORD": "", **os.environ, **settings},  # with none, it would prompt
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError as error:
        needed = _NEEDED if command[0] == "cosign" else command[0]
        raise HostError(f"{command[0]} is not on PATH. Install {needed}.") from error
    if done.returncode:
        said = done.stderr.rpartition("error during command execution:")[2]
        raise HostError(f"{command[0]} {command[1]} failed: {' '.join(said.split())[-800:]}")
    return done.stdout
