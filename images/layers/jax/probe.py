def versions():
    import jax

    return {"release": jax.__version__}
