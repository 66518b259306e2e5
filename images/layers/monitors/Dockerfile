RUN --mount=type=bind,source=layers/monitors,target=/layer \
    /opt/monitors/bin/python -B /layer/trim.py /opt/monitors /monitors/python \
 && mkdir -p /monitors/bin /monitors/lib /monitors/licenses \
 && cp /opt/monitors/bin/py-spy /monitors/bin/ \
 && cp -r /opt/monitors/share/licenses/libffi /opt/monitors/share/licenses/libzlib /monitors/licenses/ \
 && cd /opt/monitors/lib/python3.11/site-packages \
 && cp -r pynvml.py nvidia_ml_py-*.dist-info py_spy-*.dist-info /monitors/lib/
