#!/bin/sh
# install PREFIX: installs what the files in /locked list, and nothing else.
# With an option of install.py in place of PREFIX, it works on /opt/env.
set -eu
. /opt/installer/tools/network.sh
export SSL_CERT_FILE="${SSL_CERT_FILE:-/opt/installer/ssl/cacert.pem}"
unset PYTHONHOME PYTHONPATH
umask 022

case $1 in /*) prefix=$1 ;; *) prefix=/opt/env ;; esac

if [ "$1" = "$prefix" ] && [ -s /locked/apt.txt ]; then
    xargs sh /opt/installer/tools/apt.sh install "$(cat /locked/components.txt 2>/dev/null)" \
        </locked/apt.txt
fi
/opt/installer/bin/python -B -s /opt/installer/tools/install.py "$@"

# Images run under any user id, and some packages ship files that only their owner may use.
if [ -d "$prefix" ]; then
    find "$prefix" ! -type l \( ! -perm -o=r -o -perm -u=x ! -perm -o=x \) -exec chmod a+rX {} +
fi
