USER 0:0
RUN --network=none \
    --mount=type=bind,source=build.json,target=/mnt/build.json \
    {{ compilers }} \
    /opt/installer/install --build /mnt/build.json
USER 1000:1000
