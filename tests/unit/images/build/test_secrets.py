import subprocess

import pytest

from knowngood.images.build import secrets
from knowngood.system import mirrors
from knowngood.system.errors import HostError


def test_mirrors_come_from_files_and_the_environment_wins(tmp_path):
    (tmp_path / ".config/pip").mkdir(parents=True)
    (tmp_path / ".config/pip/pip.conf").write_text(
        "[global]\nindex_url = https://file.invalid/%7E\ntrusted-host = file.invalid\n"
        "extra-index-url =\n  file:///wheels\n  https://extra.invalid\n"
    )
    (tmp_path / ".condarc").write_text("channel_alias: https://conda.invalid\n")
    found = mirrors.settings({"PIP_TRUSTED_HOST": "env.invalid", "TOKEN": "no"}, tmp_path)
    assert found == {
        "PIP_INDEX_URL": "https://file.invalid/%7E",
        "PIP_EXTRA_INDEX_URL": "https://extra.invalid",
        "PIP_TRUSTED_HOST": "env.invalid",
        "CONDA_CHANNEL_ALIAS": "https://conda.invalid",
    }


def test_a_value_stays_text_in_the_shell(tmp_path):
    value = "http://u:a'b$(false)`false`@proxy.invalid"
    script = secrets.gather({"https_proxy": value}, tmp_path).contents["mirrors"]
    assert (
        subprocess.check_output(["sh"], input=script + b'printf %s "$https_proxy"').decode()
        == value
    )


def test_every_form_of_a_password_is_hidden(tmp_path):
    (tmp_path / ".netrc").write_text("machine a login me password from-netrc\n")
    environ = {
        "PIP_INDEX_URL": "https://me:pa%24%24word@a.invalid",
        "PIP_EXTRA_INDEX_URL": "https://bare-token@b.invalid",
        "CONDA_CHANNEL_ALIAS": "https://c.invalid/t/conda-token/get",
    }
    found = secrets.gather(environ, tmp_path)
    assert (
        found.redact("me pa$$word pa%24%24word bare-token conda-token from-netrc")
        == "me" + " ***" * 5
    )
    assert "token" not in repr(found)


def test_a_bundle_lends_its_certificates_but_not_its_key(tmp_path):
    certificate = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"
    (tmp_path / "pem").write_text(
        certificate * 2 + certificate.replace("CERTIFICATE", "PRIVATE KEY")
    )
    bundle = secrets.gather({"PIP_CERT": str(tmp_path / "pem")}, tmp_path).contents["ca-bundle"]
    assert (bundle.count(certificate.encode()), b"PRIVATE" in bundle) == (1, False)


def test_broken_settings_are_passed_over_and_a_huge_secret_is_refused(tmp_path):
    (tmp_path / ".condarc").write_text("[")
    (tmp_path / ".netrc").write_text("nonsense password still-hidden")
    assert secrets.gather({}, tmp_path).redact("still-hidden") == "***"
    (tmp_path / ".netrc").write_text("#" * 600_000)
    with pytest.raises(HostError, match='"netrc" is over'):
        secrets.gather({}, tmp_path)
