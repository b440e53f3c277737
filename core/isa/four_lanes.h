/* The primitives of vector.h that any compiler turns into good code for four lanes. */
typedef float half_vf32 __attribute__((vector_size(8)));
typedef int32_t half_vi32 __attribute__((vector_size(8)));
typedef uint32_t half_vu32 __attribute__((vector_size(8)));
typedef uint16_t half_vu16 __attribute__((vector_size(8)));
typedef uint8_t quarter_vu8 __attribute__((vector_size(4)));

SB_INLINE vf32 v_min_f32(vf32 a, vf32 b) {
    return v_select_f32(a < b, a, b);
}
SB_INLINE vf32 v_max_f32(vf32 a, vf32 b) {
    return v_select_f32(a > b, a, b);
}
SB_INLINE vf64 v_min_f64(vf64 a, vf64 b) {
    return v_select_f64(a < b, a, b);
}
SB_INLINE vf64 v_max_f64(vf64 a, vf64 b) {
    return v_select_f64(a > b, a, b);
}
SB_INLINE vu32 v_min_u32(vu32 a, vu32 b) {
    return v_select_u32(a < b, a, b);
}
SB_INLINE vu32 v_max_u32(vu32 a, vu32 b) {
    return v_select_u32(a > b, a, b);
}
SB_INLINE vi32 v_min_i32(vi32 a, vi32 b) {
    return (vi32)v_select_u32(a < b, (vu32)a, (vu32)b);
}
SB_INLINE vi32 v_max_i32(vi32 a, vi32 b) {
    return (vi32)v_select_u32(a > b, (vu32)a, (vu32)b);
}

SB_INLINE vu32 v_xor3(vu32 a, vu32 b, vu32 c) {
    return a ^ (b ^ c);
}

SB_INLINE vf32 v_select_negative(vu32 sign, vf32 a, vf32 b) {
    return v_select_f32((vi32)sign >> 31, a, b);
}

SB_INLINE unsigned v_mask_bits(vi32 mask) {
    vu32 bits = (vu32)mask >> 31;
    return bits[0] | bits[1] << 1 | bits[2] << 2 | bits[3] << 3;
}

SB_INLINE unsigned v_mask_bits_64(vi64 mask) {
    vu64 bits = (vu64)mask >> 63;
    return (unsigned)(bits[0] | bits[1] << 1);
}

SB_INLINE size_t v_store_chosen(uint32_t *to, vi32 chosen, vu32 values) {
    size_t count = 0;
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        to[count] = values[lane];
        count += (uint32_t)chosen[lane] >> 31;
    }
    return count;
}

SB_INLINE vu32 v_lookup_u32(const uint32_t *table, vu32 index) {
    return (vu32){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

SB_INLINE vu32 v_lookup_64(const uint32_t *table, vu32 index) {
    return v_lookup_u32(table, index);
}

SB_INLINE vf64 v_lookup_16_f64(const double *table, const uint32_t *indices) {
    return (vf64){table[indices[0]], table[indices[1]]};
}

SB_INLINE void v_store_pairs_f64(double *out, vf64 a, vf64 b) {
    v_store_f64(out, (vf64){a[0], b[0]});
    v_store_f64(out + 2, (vf64){a[1], b[1]});
}

SB_INLINE v_pair v_unzip(vu32 a, vu32 b) {
    return (v_pair){{a[0], a[2], b[0], b[2]}, {a[1], a[3], b[1], b[3]}};
}

SB_INLINE v_pair v_zip(vu32 even, vu32 odd) {
    return (v_pair){{even[0], odd[0], even[1], odd[1]}, {even[2], odd[2], even[3], odd[3]}};
}

SB_INLINE vu32 v_mix(vu32 v) {
    return v;
}

SB_INLINE vu32 v_deal(vu32 v) {
    return v;
}

SB_INLINE vf32 v_load_eights(const float *from) {
    return v_load_f32(from);
}

SB_INLINE void v_store_eights(float *to, vf32 value) {
    v_store_f32(to, value);
}

SB_INLINE vu32 v_load_u8(const void *from) {
    const uint8_t *bytes = from;
    return (vu32){bytes[0], bytes[1], bytes[2], bytes[3]};
}

SB_INLINE vu32 v_load_u16(const void *from) {
    half_vu16 loaded;
    memcpy(&loaded, from, sizeof loaded);
    return __builtin_convertvector(loaded, vu32);
}

SB_INLINE vf64 v_load_i32_as_f64(const void *from) {
    half_vi32 loaded;
    memcpy(&loaded, from, sizeof loaded);
    return __builtin_convertvector(loaded, vf64);
}

SB_INLINE vu64 v_load_u32_as_u64(const void *from) {
    half_vu32 loaded;
    memcpy(&loaded, from, sizeof loaded);
    return __builtin_convertvector(loaded, vu64);
}

SB_INLINE vf64 v_load_f32_as_f64(const float *from) {
    half_vf32 loaded;
    memcpy(&loaded, from, sizeof loaded);
    return __builtin_convertvector(loaded, vf64);
}

SB_INLINE void v_store_f64_as_f32(float *to, vf64 value) {
    half_vf32 narrow = __builtin_convertvector(value, half_vf32);
    memcpy(to, &narrow, sizeof narrow);
}

SB_INLINE void v_store_low16(void *to, vu32 value) {
    half_vu16 narrow = __builtin_convertvector(value, half_vu16);
    memcpy(to, &narrow, sizeof narrow);
}

SB_INLINE void v_store_low8(void *to, vu32 value) {
    quarter_vu8 narrow = __builtin_convertvector(value, quarter_vu8);
    memcpy(to, &narrow, sizeof narrow);
}
