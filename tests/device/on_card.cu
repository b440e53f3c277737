// As on_cpu.c, on the first card. With a number as its argument, it prints how many seconds that
// many elements of `normal` take.
#include "tests/device/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <vector>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void draw(stream_case c, sb_i64 *out) {
    sb_u64 index = (sb_u64)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < c.quads) {
        draw_case(&c, index, out + 4 * index);
    }
}

__global__ void fill_normal(sb_u64 seed, float4 *out) {
    sb_u64 quad = (sb_u64)blockIdx.x * blockDim.x + threadIdx.x;
    float x[4];
    sb_stream_normal_f32(seed, 0, quad, x);
    out[quad] = make_float4(x[0], x[1], x[2], x[3]);
}

static float best_seconds(size_t count) {
    float4 *out;
    cudaEvent_t start, end;
    check(cudaMalloc(&out, count * sizeof(float)));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float best = 1e9F, milliseconds;
    for (int seed = 0; seed < 20; seed++) {
        check(cudaEventRecord(start));
        fill_normal<<<count / 1024, 256>>>(seed, out);
        check(cudaGetLastError());
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&milliseconds, start, end));
        best = milliseconds < best ? milliseconds : best;
    }
    return best / 1000;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        printf("%g\n", best_seconds(strtoull(argv[1], NULL, 10)));
        return 0;
    }
    for (stream_case c; fread(&c, sizeof c, 1, stdin) == 1;) {
        std::vector<sb_i64> values(4 * c.quads);
        size_t size = values.size() * sizeof(sb_i64);
        sb_i64 *out;
        check(cudaMalloc(&out, size));
        draw<<<(c.quads + 63) / 64, 64>>>(c, out);
        check(cudaGetLastError());
        check(cudaMemcpy(values.data(), out, size, cudaMemcpyDeviceToHost));
        check(cudaFree(out));
        fwrite(values.data(), 1, size, stdout);
    }
}
