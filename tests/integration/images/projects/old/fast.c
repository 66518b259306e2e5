#include <Python.h>

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};

PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
