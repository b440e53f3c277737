/* Stands in for the one among Python's headers, which describes only the machine that built that
 * Python. The stable ABI needs little of it, and that is alike on every 64-bit system. */
#ifndef Py_PYCONFIG_H
#define Py_PYCONFIG_H

#include <sys/types.h>

#define HAVE_SSIZE_T 1
#define HAVE_ERRNO_H 1
#define HAVE_STDDEF_H 1
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__

#ifdef _WIN32
#define HAVE_DECLSPEC_DLL 1
#define Py_ENABLE_SHARED 1
#endif

#endif
