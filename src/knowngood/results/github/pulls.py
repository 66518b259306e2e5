"""Which of the repository's pull requests are closed."""

from collections.abc import Mapping

import requests

from knowngood.system.errors import HostError

_TIMEOUT = 30


def closed(env: Mapping[str, str]) -> list[int]:
    """The last hundred. Outside GitHub Actions, none is known."""
    api, repository = env.get("GITHUB_API_URL"), env.get("GITHUB_REPOSITORY")
    if not (api and repository):
        return []
    token = env.get("GITHUB_TOKEN")
    try:
        response = requests.get(
            f"{api}/repos/{repository}/pulls",
            params={"state": "closed", "sort": "updated", "direction": "desc", "per_page": "100"},
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_TIMEOUT,
        )
        response.raise_for_status()
        return [int(pull["number"]) for pull in response.json() if pull["state"] == "closed"]
    except (requests.RequestException, ValueError, KeyError, TypeError) as error:
        raise HostError(
            f"Cannot list the closed pull requests of {repository}: {error}. Set GITHUB_TOKEN, "
            "with `pull-requests: read`, or name them with --pull-request."
        ) from error
