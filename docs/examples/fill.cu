// Fills a buffer on the card with the numbers of `seedbed get 'op=normal&shape=1048576&seed=42'`.
#include <seedbed_stream.h>
#include <stdio.h>

__global__ void fill(uint64_t seed, uint64_t seed2, uint64_t quads, float4 *out) {
    uint64_t quad = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (quad < quads) {
        float x[4];
        sb_stream_normal_f32(seed, seed2, quad, x);
        out[quad] = make_float4(x[0], x[1], x[2], x[3]);
    }
}

int main() {
    const unsigned quads = 1048576 / 4;
    float4 *buffer, last;
    cudaError_t status = cudaMalloc(&buffer, quads * sizeof *buffer);
    if (status == cudaSuccess) {
        fill<<<(quads + 255) / 256, 256>>>(42, 0, quads, buffer);
        status = cudaGetLastError();
    }
    if (status == cudaSuccess) {
        status = cudaMemcpy(&last, buffer + quads - 1, sizeof last, cudaMemcpyDeviceToHost);
    }
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    printf("%.9g %.9g %.9g %.9g\n", last.x, last.y, last.z, last.w);
    return cudaFree(buffer) != cudaSuccess;
}
