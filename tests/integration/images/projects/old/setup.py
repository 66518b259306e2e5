from setuptools import Extension, setup

setup(
    name="oldnet",
    py_modules=["oldnet"],
    ext_modules=[Extension("fast", ["fast.c"])],
    install_requires=[name.lower() for name in ("SIX", "DOCOPT")],
)
