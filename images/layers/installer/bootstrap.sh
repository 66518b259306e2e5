# From a bare Debian to /opt/installer: a Python of its own, with rattler and uv, that runs on any
# base image. Debian's Python and pip only fetch files whose hashes are locked.
set -eu
. /layer/network.sh
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=/opt/installer/tools

sh /layer/apt.sh install "" ca-certificates python3 python3-pip-whl
python3 "$(echo /usr/share/python-wheels/pip-*.whl)/pip" install --quiet \
    --disable-pip-version-check --root-user-action ignore --no-cache-dir --no-compile --only-binary :all: \
    --require-hashes --no-deps --target /opt/installer/tools --requirement /locked/pip.txt
python3 /layer/install.py /opt/installer --conda-only

cp -R /layer/* /opt/installer/tools/
install -m 755 /layer/install.sh /opt/installer/install
