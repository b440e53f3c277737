/* The body of polar.isa.c, which includes it once per float type. */

typedef struct {
    SB_ALIGNED REAL a[SB_TILE / 2], b[SB_TILE / 2], r[SB_TILE / 2];
} TYPED(points);

/* Each round draws only as many points as are missing, so the generator never runs ahead.
 * Inlined, it would make one stack frame too large. */
__attribute__((noinline)) static void TYPED(accept)(const sb_polar_source *source, size_t wanted,
                                                    TYPED(points) * kept) {
    SB_ALIGNED REAL units[SB_TILE];
    REAL largest = source->keeps_rim ? 1 : BELOW_ONE;
    for (size_t have = 0; have < wanted;) {
        size_t first = have;
        source->draw(source->generator, 2 * (wanted - first), units);
#pragma omp simd
        for (size_t i = first; i < wanted; i++) {
            kept->a[i] = 2 * units[2 * (i - first)] - 1;
            kept->b[i] = 2 * units[2 * (i - first) + 1] - 1;
        }
        size_t i = first;
        for (; i + LANES <= wanted; i += LANES) {
            VECTOR a = TYPED(v_load)(kept->a + i), b = TYPED(v_load)(kept->b + i);
            VECTOR r = a * a + b * b;
            vi32 inside = (vi32)((r <= largest) & (r != 0));
            v_store_chosen((uint32_t *)(kept->a + have), inside, (vu32)a);
            size_t words = v_store_chosen((uint32_t *)(kept->b + have), inside, (vu32)b);
            have += words * sizeof(uint32_t) / sizeof(REAL);
        }
        for (; i < wanted; i++) {
            REAL a = kept->a[i], b = kept->b[i], r = a * a + b * b;
            kept->a[have] = a;
            kept->b[have] = b;
            have += (r <= largest) & (r != 0);
        }
    }
}

static void TYPED(to_normals)(TYPED(points) * kept, size_t first, size_t count, REAL *out) {
    const REAL *a = kept->a + first, *b = kept->b + first;
    REAL *r = kept->r;
    SB_ALIGNED REAL logs[SB_TILE / 2];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        r[i] = a[i] * a[i] + b[i] * b[i];
    }
    LOGS(count, r, logs);
    size_t whole = count / LANES * LANES;
    for (size_t i = 0; i < whole; i += LANES) {
        VECTOR k = TYPED(v_sqrt)(-2 * TYPED(v_load)(logs + i) / TYPED(v_load)(r + i));
        TYPED(v_store_pairs)(out + 2 * i, TYPED(v_load)(b + i) * k, TYPED(v_load)(a + i) * k);
    }
    for (size_t i = whole; i < count; i++) {
        REAL k = SQRT(-2 * logs[i] / r[i]);
        out[2 * i] = b[i] * k;
        out[2 * i + 1] = a[i] * k;
    }
}

void SB_HERE(TYPED(sb_polar))(const sb_polar_source *source, sb_polar_spare *spare, size_t count,
                              REAL *out) {
    size_t done = 0;
    if (count > 0 && spare->held) {
        spare->held = false;
        done = 1;
        if (out) {
            out[0] = (REAL)spare->value;
        }
    }
    size_t whole_pairs = (count - done) / 2;
    bool split_pair = (count - done) % 2;
    TYPED(points) kept;
    TYPED(accept)(source, whole_pairs + split_pair, &kept);
    if (out) {
        TYPED(to_normals)(&kept, 0, whole_pairs, out + done);
    }
    if (split_pair) {
        REAL last[2];
        TYPED(to_normals)(&kept, whole_pairs, 1, last);
        *spare = (sb_polar_spare){.held = true, .value = last[1]};
        if (out) {
            out[count - 1] = last[0];
        }
    }
}

#undef REAL
#undef VECTOR
#undef TYPED
#undef BELOW_ONE
#undef LOGS
#undef SQRT
