def versions():
    import tensorflow

    return {"release": tensorflow.__version__}
