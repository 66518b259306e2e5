COPY --from=monitors /monitors/ /opt/knowngood/
COPY layers/supervisor/supervise /opt/knowngood/bin/
COPY entrypoints/supervisor/ /opt/knowngood/lib/supervisor/
COPY entrypoints/shared/ /opt/knowngood/lib/
ENTRYPOINT ["/opt/knowngood/bin/supervise"]
# Any user id works: nothing needs a passwd entry, and only /tmp needs to be writable.
ENV HOME=/tmp USER=knowngood PATH=/opt/knowngood/bin:$PATH
