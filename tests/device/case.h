/* A call of each function of seedbed_stream.h, in every language that it serves. */
#ifndef SB_TESTS_DEVICE_CASE_H
#define SB_TESTS_DEVICE_CASE_H

#include "core/seedbed_stream.h"

/* header_cases.py has the same order and layout. */
enum { BITS, BERNOULLI, RANDINT, UNIFORM, NORMAL, LOG_NORMAL, TRUNCATED_NORMAL };

typedef struct {
    sb_u64 op, dtype, has_attrs, seed, seed2, first, quads;
    sb_i64 from, to;
    double low, high, mean, std, p;
} stream_case;

SB_STREAM void draw_reals(const stream_case *c, sb_u64 quad, float out[4]) {
    sb_stream_dtype dtype = (sb_stream_dtype)c->dtype;
    if (c->op == UNIFORM) {
        sb_stream_attrs attrs = sb_stream_uniform_attrs(c->low, c->high, dtype);
        sb_stream_uniform_with(c->seed, c->seed2, quad, &attrs, out);
    } else if (c->op == NORMAL) {
        sb_stream_attrs attrs = sb_stream_normal_attrs(c->mean, c->std, dtype);
        sb_stream_normal_with(c->seed, c->seed2, quad, &attrs, out);
    } else if (c->op == LOG_NORMAL) {
        sb_stream_attrs attrs = sb_stream_log_normal_attrs(c->mean, c->std, dtype);
        sb_stream_log_normal_with(c->seed, c->seed2, quad, &attrs, out);
    } else {
        sb_stream_truncation attrs =
            sb_stream_truncated_normal_attrs(c->low, c->high, c->mean, c->std, dtype);
        sb_stream_truncated_normal_with(c->seed, c->seed2, quad, &attrs, out);
    }
}

SB_STREAM void draw_defaults(const stream_case *c, sb_u64 quad, float out[4]) {
    if (c->op == UNIFORM) {
        sb_stream_uniform_f32(c->seed, c->seed2, quad, out);
    } else if (c->op == NORMAL) {
        sb_stream_normal_f32(c->seed, c->seed2, quad, out);
    } else if (c->op == LOG_NORMAL) {
        sb_stream_log_normal_f32(c->seed, c->seed2, quad, out);
    } else {
        sb_stream_truncated_normal_f32(c->seed, c->seed2, quad, out);
    }
}

/* Writes integers, or the bits of floats. */
SB_STREAM void draw_case(const stream_case *c, sb_u64 index, sb_i64 out[4]) {
    sb_u64 quad = c->first + index;
    sb_u32 words[4] = {0, 0, 0, 0};
    unsigned char ones[4] = {0, 0, 0, 0};
    float reals[4] = {0, 0, 0, 0};
    if (c->op == RANDINT) {
        sb_stream_randint(c->seed, c->seed2, quad, c->from, c->to, out);
        return;
    }
    if (c->op == BITS) {
        sb_stream_bits(c->seed, c->seed2, quad, words);
    } else if (c->op == BERNOULLI) {
        sb_stream_bernoulli(c->seed, c->seed2, quad, c->p, ones);
    } else if (c->has_attrs) {
        draw_reals(c, quad, reals);
    } else {
        draw_defaults(c, quad, reals);
    }
    for (int i = 0; i < 4; i++) {
        out[i] = words[i] | ones[i] | sb_bits_f32(reals[i]);
    }
}

#endif
