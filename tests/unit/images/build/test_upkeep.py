import pytest

from knowngood.images.build.history import PastBuild
from knowngood.images.build.upkeep import made_by

OURS = PastBuild(1_700_000_000.5, 1_700_000_060, "family", ["make all", "[app 2/3] COPY . /app"])
DURING, AFTER = "2023-11-14T23:13:30.123456789+01:00", "2023-11-14T22:20:00Z"


@pytest.mark.parametrize(
    ("created", "description", "ours"),
    [
        (DURING, "mount / from exec /bin/sh -c make   all", True),
        (DURING, "mount / from exec /bin/bash -o pipefail -c make all", True),
        (DURING, 'cached mount /c from exec /bin/sh -c make all with id "/c"', True),
        (DURING, "[app 2/3] COPY . /app", True),
        (DURING, "mount / from exec /bin/sh -c make all install", False),
        (DURING, "", False),
        (AFTER, "mount / from exec /bin/sh -c make all", False),
    ],
)
def test_a_record_is_ours_by_both_its_time_and_its_step(created, description, ours):
    assert made_by(OURS, {"CreatedAt": created, "Description": description}) is ours
