def versions():
    import xgboost

    return {"release": xgboost.__version__}
