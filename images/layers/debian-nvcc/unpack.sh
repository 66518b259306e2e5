# unpack.sh archived|current: lays Debian's compiler and headers out at /usr/local/cuda, as NVIDIA does.
set -eu
tools=/opt/installer/tools
. $tools/network.sh
cuda=/usr/local/cuda
mkdir -p /tmp/debs $cuda/bin $cuda/nvvm/bin
cd /tmp/debs
if [ "$1" = archived ]; then
    apt-get indextargets --no-release-info --format '$(REPO_URI)' |
        PYTHONPATH=$tools SSL_CERT_FILE="${SSL_CERT_FILE:-/opt/installer/ssl/cacert.pem}" \
            xargs /opt/installer/bin/python -B -s /layer/archived.py /layer/archived.txt
else
    xargs sh $tools/apt.sh download "$(cat /locked/components.txt)" </locked/apt.txt
fi

dpkg-deb --extract nvidia-cuda-toolkit_*.deb .
# The headers come first; a gigabyte of static libraries follows.
dpkg-deb --fsys-tarfile nvidia-cuda-dev_*.deb 2>/dev/null | tar -x --occurrence ./usr/include

toolkit=usr/lib/nvidia-cuda-toolkit
mv usr/include $cuda/
mv $toolkit/bin/nvcc usr/bin/cudafe++ usr/bin/fatbinary usr/bin/ptxas $cuda/bin/
mv $toolkit/bin/cicc $cuda/nvvm/bin/
mv $toolkit/libdevice $cuda/nvvm/
cp /layer/nvcc.profile $cuda/bin/
rm -rf /tmp/debs
