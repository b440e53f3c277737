/* The body of polar.isa.c, which includes it once per float type. */

typedef struct {
    REAL a[SB_TILE / 2], b[SB_TILE / 2], r[SB_TILE / 2];
} TYPED(points);

/* Each round draws only as many points as are missing, so the generator never runs ahead. */
static void TYPED(accept)(const sb_polar_source *source, size_t wanted, TYPED(points) * kept) {
    REAL units[SB_TILE];
    REAL largest = source->keeps_rim ? 1 : BELOW_ONE;
    for (size_t have = 0; have < wanted;) {
        size_t first = have;
        source->draw(source->generator, 2 * (wanted - first), units);
        int rejected[SB_TILE / 2];
#pragma omp simd
        for (size_t i = first; i < wanted; i++) {
            REAL a = 2 * units[2 * (i - first)] - 1;
            REAL b = 2 * units[2 * (i - first) + 1] - 1;
            REAL r = a * a + b * b;
            kept->a[i] = a;
            kept->b[i] = b;
            rejected[i] = (r > largest) | (r == 0);
        }
        for (size_t i = first; i < wanted; i++) {
            kept->a[have] = kept->a[i];
            kept->b[have] = kept->b[i];
            have += (size_t)(1 - rejected[i]);
        }
    }
}

static void TYPED(to_normals)(TYPED(points) * kept, size_t first, size_t count, REAL *out) {
    const REAL *a = kept->a + first, *b = kept->b + first;
    REAL *r = kept->r;
    REAL logs[SB_TILE / 2];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        r[i] = a[i] * a[i] + b[i] * b[i];
    }
    LOGS(count, r, logs);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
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
#undef TYPED
#undef BELOW_ONE
#undef LOGS
#undef SQRT
