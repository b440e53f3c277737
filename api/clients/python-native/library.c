/* seedbed_native.library: seedbed.h's results for Python. library.pyi describes the functions.
 *
 * Work is done without the GIL, in steps, and between steps Ctrl-C is let through. */

/* Built against Python 3.13's headers, a format with '#' fails under 3.12 and older. So none is
 * used, and without PY_SSIZE_T_CLEAN those Pythons refuse one whichever headers built it. */
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include "api/library/private.h"
#include "core/generators/mt19937.h"
#include "core/platform/memory.h"
#include "core/seedbed.h"

/* Long enough that threads pay off, and short enough for Ctrl-C. */
#define READ_BYTES ((size_t)16 << 20)

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

/* The capsules' names. */
static const char OPTIONS[] = "sb_options", RESULT[] = "sb_result", CHECKPOINT[] = "sb_checkpoint";

static void free_options(PyObject *capsule) {
    sb_options_free(PyCapsule_GetPointer(capsule, OPTIONS));
}

static void free_checkpoint(PyObject *capsule) {
    sb_checkpoint_free(PyCapsule_GetPointer(capsule, CHECKPOINT));
}

/* A result's context is the checkpoint that it borrows. */
static void free_result(PyObject *capsule) {
    sb_result_close(PyCapsule_GetPointer(capsule, RESULT));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static PyObject *raise_refusal(const sb_error *error) {
    if (error->status == SB_NO_MEMORY) {
        return PyErr_NoMemory();
    }
    PyObject *arguments = Py_BuildValue("ss", error->detail, error->field);
    if (arguments) {
        PyErr_SetObject(PyExc_ValueError, arguments);
        Py_DECREF(arguments);
    }
    return NULL;
}

static PyObject *create_options(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    sb_options *options = sb_options_create();
    PyObject *capsule = options ? PyCapsule_New(options, OPTIONS, free_options) : PyErr_NoMemory();
    sb_options_free(capsule ? NULL : options);
    return capsule;
}

static PyObject *set_option(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    const char *name;
    unsigned long long value;
    sb_options *options;
    sb_error error;
    if (!PyArg_ParseTuple(arguments, "OsK", &capsule, &name, &value) ||
        !(options = PyCapsule_GetPointer(capsule, OPTIONS))) {
        return NULL;
    }
    return sb_options_set(options, name, value, &error) == SB_OK ? Py_NewRef(Py_None)
                                                                 : raise_refusal(&error);
}

static PyObject *shape_of(sb_result *result) {
    sb_shape shape;
    sb_result_shape(result, &shape);
    PyObject *dims = PyTuple_New(shape.rank);
    for (size_t axis = 0; dims && axis < (size_t)shape.rank; axis++) {
        PyObject *dim = PyLong_FromLongLong(shape.dims[axis]);
        if (dim) {
            PyTuple_SetItem(dims, (Py_ssize_t)axis, dim);
        } else {
            Py_CLEAR(dims);
        }
    }
    return dims;
}

static PyObject *post(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *target;
    char *body;
    Py_ssize_t size;
    PyObject *bytes, *settings, *start;
    const sb_options *options;
    const sb_checkpoint *checkpoint = NULL;
    if (!PyArg_ParseTuple(arguments, "sSOO", &target, &bytes, &settings, &start) ||
        PyBytes_AsStringAndSize(bytes, &body, &size) != 0 ||
        !(options = PyCapsule_GetPointer(settings, OPTIONS)) ||
        (start != Py_None && !(checkpoint = PyCapsule_GetPointer(start, CHECKPOINT)))) {
        return NULL;
    }
    sb_result *result;
    bool unfinished;
    WITHOUT_GIL(result = sb_result_post_after(checkpoint, target, body, (size_t)size, options);
                unfinished = result && sb_result_step(result));
    while (unfinished && PyErr_CheckSignals() == 0) {
        WITHOUT_GIL(unfinished = sb_result_step(result));
    }
    PyObject *capsule = !result      ? PyErr_NoMemory()
                        : unfinished ? NULL
                                     : PyCapsule_New(result, RESULT, free_result);
    if (!capsule) {
        sb_result_close(result);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef(start));
    const char *dtype = sb_result_header(result, "Seedbed-Dtype");
    return Py_BuildValue("NKNsI", capsule, (unsigned long long)sb_result_size(result),
                         shape_of(result), dtype ? dtype : "", sb_result_status(result));
}

static bool fill(sb_result *result, uint64_t offset, size_t size, char *out) {
    sb_ask_for_huge_pages(out, size);
    for (size_t done = 0; done < size;) {
        size_t wanted = size - done < READ_BYTES ? size - done : READ_BYTES;
        int64_t written;
        WITHOUT_GIL(written = sb_result_read(result, offset + done, wanted, out + done));
        if (written < 0) {
            PyErr_NoMemory();
            return false;
        }
        if (PyErr_CheckSignals() != 0) {
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

static PyObject *read_bytes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    unsigned long long offset;
    Py_ssize_t size;
    sb_result *result;
    if (!PyArg_ParseTuple(arguments, "OKn", &capsule, &offset, &size) ||
        !(result = PyCapsule_GetPointer(capsule, RESULT))) {
        return NULL;
    }
    /* Python 3.11 prints a false SystemError if it lacks the memory to make one at full size. */
    PyObject *bytes = PyByteArray_FromStringAndSize(NULL, 0);
    if (bytes && (PyByteArray_Resize(bytes, size) != 0 ||
                  !fill(result, offset, (size_t)size, PyByteArray_AsString(bytes)))) {
        Py_CLEAR(bytes);
    }
    return bytes;
}

/* The stable ABI of Python 3.10 has no buffers, so memory comes as an address. */
static int to_address(PyObject *number, void *address) {
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *read_into(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    unsigned long long offset;
    Py_ssize_t size;
    void *out;
    sb_result *result;
    if (!PyArg_ParseTuple(arguments, "OKnO&", &capsule, &offset, &size, to_address, &out) ||
        !(result = PyCapsule_GetPointer(capsule, RESULT))) {
        return NULL;
    }
    return fill(result, offset, (size_t)size, out) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *recipe(PyObject *Py_UNUSED(module), PyObject *capsule) {
    sb_result *result = NULL;
    if (capsule != Py_None && !(result = PyCapsule_GetPointer(capsule, RESULT))) {
        return NULL;
    }
    char text[4096]; /* The longest, of rank 32, has under 3,200 bytes. */
    int64_t size = sb_result_recipe(result, sizeof text, text);
    return size < 0 || size > (int64_t)sizeof text
               ? PyErr_NoMemory()
               : PyBytes_FromStringAndSize(text, (Py_ssize_t)size);
}

static PyObject *end_of(PyObject *Py_UNUSED(module), PyObject *capsule) {
    sb_result *result = PyCapsule_GetPointer(capsule, RESULT);
    sb_checkpoint *end = NULL;
    while (result && !end && PyErr_CheckSignals() == 0) {
        sb_status status;
        sb_error error;
        WITHOUT_GIL(status = sb_result_checkpoint(result, &end, &error));
        if (status != SB_OK) {
            return raise_refusal(&error);
        }
    }
    PyObject *checkpoint = end ? PyCapsule_New(end, CHECKPOINT, free_checkpoint) : NULL;
    sb_checkpoint_free(checkpoint ? NULL : end);
    return checkpoint;
}

static PyObject *position_of(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const sb_checkpoint *checkpoint = PyCapsule_GetPointer(capsule, CHECKPOINT);
    uint64_t offset;
    double spare;
    sb_error error;
    if (!checkpoint) {
        return NULL;
    }
    return sb_checkpoint_position(checkpoint, &offset, &spare, &error) == SB_OK
               ? Py_BuildValue("Kd", (unsigned long long)offset, spare)
               : raise_refusal(&error);
}

static PyObject *block_of(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    unsigned long long number;
    const sb_checkpoint *checkpoint;
    if (!PyArg_ParseTuple(arguments, "OK", &capsule, &number) ||
        !(checkpoint = PyCapsule_GetPointer(capsule, CHECKPOINT))) {
        return NULL;
    }
    const uint32_t *words = sb_checkpoint_block(checkpoint, number);
    uint64_t wide[SB_MT19937_BLOCK];
    for (size_t i = 0; words && i < SB_MT19937_BLOCK; i++) {
        wide[i] = words[i];
    }
    return PyBytes_FromStringAndSize((const char *)wide, words ? (Py_ssize_t)sizeof wide : 0);
}

static PyObject *sketch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *dims;
    void *data;
    sb_input tensor = {0};
    if (!PyArg_ParseTuple(arguments, "O&O!s", to_address, &data, &PyTuple_Type, &dims,
                          &tensor.dtype)) {
        return NULL;
    }
    tensor.data = data;
    tensor.shape.rank = (int)PyTuple_Size(dims);
    for (int axis = 0; axis < tensor.shape.rank && axis < SB_MAX_RANK; axis++) {
        tensor.shape.dims[axis] = PyLong_AsLongLong(PyTuple_GetItem(dims, axis));
    }
    if (PyErr_Occurred()) {
        return NULL;
    }
    char text[SB_SKETCH_SIZE];
    sb_status status;
    sb_error error;
    WITHOUT_GIL(status = sb_sketch(&tensor, text, &error));
    return status == SB_OK ? PyUnicode_FromString(text) : raise_refusal(&error);
}

static PyObject *sketch_error(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *found, *expected, *inexact;
    double relative;
    sb_error error;
    if (!PyArg_ParseTuple(arguments, "ss", &found, &expected)) {
        return NULL;
    }
    return sb_sketch_error(found, expected, &relative, &inexact, &error) == SB_OK
               ? Py_BuildValue("dz", relative, inexact)
               : raise_refusal(&error);
}

static PyMethodDef functions[] = {
    {"create_options", create_options, METH_NOARGS, NULL},
    {"set_option", set_option, METH_VARARGS, NULL},
    {"post", post, METH_VARARGS, NULL},
    {"read", read_bytes, METH_VARARGS, NULL},
    {"read_into", read_into, METH_VARARGS, NULL},
    {"recipe", recipe, METH_O, NULL},
    {"end_of", end_of, METH_O, NULL},
    {"position_of", position_of, METH_O, NULL},
    {"block_of", block_of, METH_VARARGS, NULL},
    {"sketch", sketch, METH_VARARGS, NULL},
    {"sketch_error", sketch_error, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "seedbed_native.library",
                             .m_methods = functions};

PyMODINIT_FUNC PyInit_library(void);
PyMODINIT_FUNC PyInit_library(void) {
    PyObject *made = PyModule_Create(&module);
    if (made && PyModule_AddStringConstant(made, "VERSION", sb_version()) != 0) {
        Py_CLEAR(made);
    }
    return made;
}
