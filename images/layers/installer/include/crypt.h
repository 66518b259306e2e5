/* Before 3.9, Python.h includes this and uses none of it. conda-forge's sysroot no longer has it. */
#if __has_include_next(<crypt.h>)
#include_next <crypt.h>
#endif
