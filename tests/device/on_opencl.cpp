// As on_cpu.c, on the first OpenCL device and with no flag but -I. Run it in the repository's root.
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/device/case.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

// This device's division and square root may be exact, so a poorer one's are tried as well.
static const char *SOURCE = R"(
#include "tests/device/case.h"

int mends(sb_u64 quad) {
    float x[4];
    sb_stream_log_normal_f32(1, 2, quad, x);
    float a = x[0] - x[1], b = x[2];
    float quotient = (float)((double)a / b), root = (float)sqrt((double)b);
    int mended = 1;
    for (int off = -4; off <= 4; off++) {
        mended &= sb_nearest_quotient_f32(as_float(as_int(quotient) + off), a, b) == quotient;
        mended &= sb_nearest_root_f32(as_float(as_int(root) + off), b) == root;
    }
    return mended;
}

kernel void draw(stream_case c, global long *out) {
    sb_i64 values[4];
    draw_case(&c, get_global_id(0), values);
    vstore4(mends(c.first + get_global_id(0)) ? vload4(0, values) : (long4)-1, get_global_id(0), out);
})";

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

int main() {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &status);
    check(status);
    if (clBuildProgram(program, 1, &device, "-I .", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
        fputs(log, stderr);
        return 1;
    }
    cl_kernel kernel = clCreateKernel(program, "draw", &status);
    check(status);
    for (stream_case c; fread(&c, sizeof c, 1, stdin) == 1;) {
        std::vector<sb_i64> values(4 * c.quads);
        size_t quads = c.quads, size = values.size() * sizeof(sb_i64);
        cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, NULL, &status);
        check(status);
        check(clSetKernelArg(kernel, 0, sizeof c, &c));
        check(clSetKernelArg(kernel, 1, sizeof out, &out));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &quads, NULL, 0, NULL, NULL));
        check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, size, values.data(), 0, NULL, NULL));
        check(clReleaseMemObject(out));
        fwrite(values.data(), 1, size, stdout);
    }
}
