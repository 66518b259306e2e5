#!/bin/sh
# install PREFIX: installs what the files in /locked list, and nothing else.
# With an option of install.py in place of PREFIX, it works on /opt/env.
set -eu
. /opt/installer/tools/network.sh
export SSL_CERT_FILE="${SSL_CERT_FILE:-/opt/installer/ssl/cacert.pem}"
unset PYTHONHOME PYTHONPATH
umask 022

libc=$(getconf GNU_LIBC_VERSION 2>/dev/null || echo "no glibc")
case $libc in
"glibc 2."[0-9] | "glibc 2.1"[0-9] | "glibc 2.2"[0-7]) unfit=yes ;;
*) [ -e /lib64/ld-linux-x86-64.so.2 ] && unfit= || unfit=yes ;;
esac
if [ "$unfit" ]; then
    echo "knowngood: the base image has $libc, and its packages are locked for glibc 2.28 or" \
        "later. Name a newer base, or test the image as it is with \`existing\`." >&2
    exit 1
fi

if [ "${1#--}" = "$1" ] && [ -s /locked/apt.txt ]; then
    xargs sh /opt/installer/tools/apt.sh install "$(cat /locked/components.txt 2>/dev/null)" \
        </locked/apt.txt
fi
/opt/installer/bin/python -B -s /opt/installer/tools/install.py "$@"
