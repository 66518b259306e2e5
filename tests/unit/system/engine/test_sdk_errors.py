"""Whatever shape an engine's refusal has, the user gets its words and no traceback."""

import pytest
import requests
from docker.errors import create_api_error_from_http_exception

from knowngood.system.engine.faults import translate_errors
from knowngood.system.errors import HostError


def refuse(body):
    response = requests.Response()
    response.status_code, response._content = 500, body
    try:
        response.raise_for_status()
    except requests.HTTPError as error:
        create_api_error_from_http_exception(error)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b'{"message": "denied"}', "denied"),
        (b'{"errorDetail": {"message": "denied"}, "error": "denied"}', "denied"),
        (b'{"errorDetail": {"message": "denied"}}', "denied"),
        (b'{"cause": "denied"}\n', '{"cause": "denied"}'),
        (b"denied\n", "denied"),
    ],
)
def test_a_refusal_keeps_its_reason(body, reason):
    with pytest.raises(HostError) as raised, translate_errors("push x"):
        refuse(body)
    assert str(raised.value) == f"Cannot push x: {reason}"


def test_a_key_error_of_our_own_is_not_blamed_on_the_engine():
    with pytest.raises(KeyError), translate_errors():
        raise KeyError("Id")
