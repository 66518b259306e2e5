"""Whose fault the state of a pod is. Pure. A Job's own `Complete` says too little to be asked."""

from dataclasses import dataclass
from typing import Any

from knowngood.gate.outcome import Ending
from knowngood.gate.runners.kubernetes.manifest import CONTAINER

UNENFORCED = ("network",)  # only the cluster's own network policy could
_HOPELESS = {"ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}
_HOPELESS |= {"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}
_SIGNALLED = (137, 143, 255)


@dataclass(frozen=True)
class Pod:
    document: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.document["metadata"]["name"])

    @property
    def has_started(self) -> bool:
        return bool({"running", "terminated"} & set(self._gate))

    @property
    def is_ready(self) -> bool:
        """False once its node has stopped answering."""
        return self._condition("Ready").get("status") == "True"

    @property
    def delay(self) -> str:
        """Why it has not started."""
        waiting = [state["waiting"].get("reason") for state in self._states() if "waiting" in state]
        return str(self._condition("PodScheduled").get("message") or next(iter(waiting), "pending"))

    @property
    def fault(self) -> str | None:
        """What the cluster did to it."""
        status, disruption = self.document["status"], self._condition("DisruptionTarget")
        if disruption.get("status") == "True":
            return f"The cluster ended the pod: {_words(disruption)}"
        if self.document["metadata"].get("deletionTimestamp"):
            return "The pod was deleted."
        if status.get("reason"):  # Evicted, NodeLost, OutOfmemory, UnexpectedAdmissionError
            return f"The cluster ended the pod: {_words(status)}"
        for state in self._states():
            if state.get("waiting", {}).get("reason") in _HOPELESS:
                return f"The pod cannot start: {_words(state['waiting'])}"
        if (ended := self._gate.get("terminated", {})).get("reason") == "StartError":
            return f"The pod cannot start: {_words(ended)}"
        if status.get("phase") == "Failed" and not ended:
            said = _words(self._states()[0].get("terminated", {}))
            return f"The supervisor could not be copied into the pod: {said}"
        return None

    @property
    def has_ended(self) -> bool:
        return "terminated" in self._gate

    def ending(self, *, reported: bool) -> Ending:
        ended = self._gate["terminated"]
        code = ended["exitCode"]
        if ended.get("reason") == "OOMKilled":  # also when only a child was, and the exit is 0
            return Ending(code, out_of_memory=True, unenforced=UNENFORCED)
        if code in _SIGNALLED and not reported:
            return Ending(code, fault="The container was ended from outside.")
        return Ending(code, unenforced=UNENFORCED)

    @property
    def _gate(self) -> dict[str, Any]:
        statuses = self.document["status"].get("containerStatuses", ())
        return next((each["state"] for each in statuses if each["name"] == CONTAINER), {})

    def _states(self) -> list[dict[str, Any]]:
        installers = self.document["status"].get("initContainerStatuses", ())
        return [*(each["state"] for each in installers), self._gate]

    def _condition(self, kind: str) -> dict[str, Any]:
        conditions = self.document["status"].get("conditions", ())
        return next((each for each in conditions if each["type"] == kind), {})


def _words(state: dict[str, Any]) -> str:
    return ": ".join(filter(None, (state.get("reason"), state.get("message")))).rstrip(".") + "."
