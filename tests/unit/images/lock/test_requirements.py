import pytest

from knowngood.images.lock.requirements import read
from knowngood.system.errors import InputError
from tests.support.recipes import write


def test_a_file_as_people_write_it(tmp_path):
    text = (
        "# tools\r\n-r more/base.txt\r\n-cpins.txt\r\n--extra-index-url=https://example.org/whl\r\n"
        "a==1 \\\r\n  --hash=sha256:00  # why\r\n\r\n-e git+https://example.org/b.git@v1#egg=b\r\n"
        "c[x]>=2; os_name == 'posix'\r\n--prefer-binary"
    )
    files = {"r.txt": text.encode("utf-16"), "more/base.txt": "-r ../r.txt\nd", "pins.txt": "e<2"}
    found = read(write(tmp_path, files), ["r.txt"])
    lists = (found.packages, found.constraints, found.options)
    assert [[each.text for each in wanted] for wanted in lists] == [
        ["d", "a==1", "git+https://example.org/b.git@v1#egg=b", "c[x]>=2; os_name == 'posix'"],
        ["e<2"],
        ["--extra-index-url https://example.org/whl"],
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a = 1", "r.txt:2: `a = 1` is not a requirement"),
        ("a-1-py3-none-any.whl", "local file"),
        ("-f wheels", "cannot be locked"),
        ("-i https://me:secret@example.org", "netrc"),
        ("a @ https://example.org/a.whl?token=${TOKEN}", "netrc"),
        ("-r absent.txt", "absent.txt: cannot read it"),
    ],
)
def test_what_cannot_be_locked_is_refused(tmp_path, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(write(tmp_path, {"r.txt": f"a\n{line}"}), ["r.txt"])
    assert ":secret" not in str(caught.value)
