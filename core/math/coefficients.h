/* Made by fit.py. Each list begins with the constant term. */
#ifndef SB_MATH_COEFFICIENTS_H
#define SB_MATH_COEFFICIENTS_H

/* clang-format off */
static const float sb_log_f32[] = {
    0x1.55557ap-1F,
    0x1.995eb8p-2F,
    0x1.31e324p-2F,
};

static const double sb_log_f64[] = {
    0x1.5555555555592p-1,
    0x1.999999997fd99p-2,
    0x1.24924941f282fp-2,
    0x1.c71c5208684abp-3,
    0x1.74663f14ecc4dp-3,
    0x1.39a1b6a98f4b8p-3,
    0x1.2f0588fd69493p-3,
};

static const float sb_sin_f32[] = {
    -0x1.555546p-3F,
    0x1.110760p-7F,
    -0x1.994e96p-13F,
};

static const double sb_sin_f64[] = {
    -0x1.5555555555549p-3,
    0x1.111111110f87fp-7,
    -0x1.a01a019c1239dp-13,
    0x1.71de35784fe78p-19,
    -0x1.ae5e66bbc7e5ap-26,
    0x1.5d9328c19c1a2p-33,
};

static const float sb_cos_f32[] = {
    -0x1.ffffbap-2F,
    0x1.553f94p-5F,
    -0x1.647552p-10F,
};

static const double sb_cos_f64[] = {
    -0x1.0000000000000p-1,
    0x1.555555555553cp-5,
    -0x1.6c16c16c13f16p-10,
    0x1.a01a019b6f626p-16,
    -0x1.27e4f7536415ap-22,
    0x1.1ee984a00760dp-29,
    -0x1.8f8068fbc2f44p-37,
};

static const float sb_exp_f32[] = {
    0x1.fffffcp-2F,
    0x1.555492p-3F,
    0x1.5558f2p-5F,
    0x1.1239dcp-7F,
    0x1.6a23fep-10F,
};

static const double sb_exp_f64[] = {
    0x1.000000000000ap-1,
    0x1.55555555554fap-3,
    0x1.555555555086bp-5,
    0x1.1111111127b4fp-7,
    0x1.6c16c1842bf19p-10,
    0x1.a01a012a8071cp-13,
    0x1.a0199a0a968c2p-16,
    0x1.71df250738114p-19,
    0x1.28ad724a0e6dbp-22,
    0x1.ad7fd3b60837ap-26,
};

static const float sb_central_f32_top[] = {
    0x1.b18d90p+1F,
    0x1.93755ep+5F,
    0x1.3e8ce8p+7F,
    0x1.d8c96cp+5F,
};

static const float sb_central_f32_bottom[] = {
    0x1.000000p+0F,
    0x1.1e503ep+4F,
    0x1.3b015ap+6F,
    0x1.0cb5a4p+6F,
};

static const double sb_central_f64_top[] = {
    0x1.b18d91e9eef75p+1,
    0x1.0a3f16e03e44dp+7,
    0x1.ecbf7cb17e707p+10,
    0x1.ace6784b92ef9p+13,
    0x1.668039293a12fp+15,
    0x1.067d84ced71dcp+16,
    0x1.04d3dadb07b92p+15,
    0x1.391a5b14bc94bp+11,
};

static const double sb_central_f64_bottom[] = {
    0x1.0000000000000p+0,
    0x1.52768c3abc202p+5,
    0x1.577f350426717p+9,
    0x1.50fb3ec8277b7p+12,
    0x1.4b3dbff585ecep+14,
    0x1.32cec7c8d7910p+15,
    0x1.c0583ca24b32ap+14,
    0x1.4626b9b43082fp+12,
};

static const double sb_near_tail_top[] = {
    0x1.6c665fde9526bp+0,
    0x1.2863eb1f18db9p+2,
    0x1.7165923b9f068p+2,
    0x1.d3413a1d4ed36p+1,
    0x1.45934f38729eep+0,
    0x1.efd38e281158fp-3,
    0x1.74dd0b607d4a8p-6,
    0x1.96ab625cb2c12p-11,
};

static const double sb_near_tail_bottom[] = {
    0x1.0000000000000p+0,
    0x1.06e07e9e01ecap+1,
    0x1.ad68af09f7993p+0,
    0x1.618083ce68abbp-1,
    0x1.2fb690fdacb3dp-3,
    0x1.f2c66b02bcf99p-7,
    0x1.1f82a6f67f7fap-11,
    0x1.20cf481a2bb0ap-30,
};

static const double sb_far_tail_top[] = {
    0x1.aa1b1c13ee526p+2,
    0x1.5e87fc005fa0ep+2,
    0x1.cb79e1ab5f72cp+0,
    0x1.32ab7f26c8a31p-2,
    0x1.b987202fce45ap-6,
    0x1.4d92a3b7d60b6p-10,
    0x1.d753ee6573d99p-16,
    0x1.c6ec05b1af064p-23,
};

static const double sb_far_tail_bottom[] = {
    0x1.0000000000000p+0,
    0x1.3422595cda7adp-1,
    0x1.1a9ba911ebd52p-3,
    0x1.ee36dee9f9c17p-7,
    0x1.a5e6b2bc24005p-11,
    0x1.40b84c5a77679p-16,
    0x1.41ad194226159p-23,
    0x1.56f3a28c492c0p-49,
};

/* clang-format on */

#endif
