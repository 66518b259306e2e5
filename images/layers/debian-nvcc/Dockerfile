RUN --mount=type=bind,from=installer,source=/opt/installer,target=/opt/installer \
    {{ mounts }} \
    sh /layer/unpack.sh {{ packages }}
