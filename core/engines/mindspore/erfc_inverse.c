/* The coefficients are John Maddock's, from Boost.Math's inverse error function. */
#include "core/engines/mindspore/erfc_inverse.h"
#include "core/math/libm.h"

#include <math.h>

/* One piece: a leading constant, and a small correction as a ratio of polynomials in x - origin.
 * Constant terms come first, and missing ones are zeros, which change no rounding. */
enum { TERMS = 11 };
typedef struct {
    double origin, lead;
    double above[TERMS], below[TERMS];
} piece;

static const piece centre = {
    0,
    0.08913147449493408,
    {-0.0005087819496582806, -0.008368748197417368, 0.03348066254097446, -0.012692614766297404,
     -0.03656379714117627, 0.02198786811111689, 0.008226878746769157, -0.005387729650712429},
    {1.0, -0.9700050433032906, -1.5657455823417585, 1.5622155839842302, 0.662328840472003,
     -0.7122890234154284, -0.05273963823400997, 0.07952836873415717, -0.0023339375937419,
     0.0008862163904564247},
};

static const piece shoulder = {
    0.25,
    2.249481201171875,
    {-0.20243350835593876, 0.10526468069939171, 8.3705032834312, 17.644729840837403,
     -18.851064805871424, -44.6382324441787, 17.445385985570866, 21.12946554483405,
     -3.6719225470772936},
    {1.0, 6.242641248542475, 3.971343795334387, -28.66081804998, -20.14326346804852,
     48.560921310873994, 10.826866735546016, -22.643693341313973, 1.7211476576120028},
};

/* Each serves from its origin to the next one's. No double reaches Boost's last piece. */
static const piece tails[] = {
    {
        1.125,
        0.807220458984375,
        {-0.1311027816799519, -0.16379404719331705, 0.11703015634199525, 0.38707973897260434,
         0.3377855389120359, 0.14286953440815717, 0.029015791000532906, 0.0021455899538880526,
         -6.794655751811263e-07, 2.8522533178221704e-08, -6.81149956853777e-10},
        {1.0, 3.4662540724256723, 5.381683457070069, 4.778465929458438, 2.5930192162362027,
         0.848854343457902, 0.15226433829533179, 0.011059242293464892},
    },
    {
        3,
        0.9399557113647461,
        {-0.0350353787183178, -0.0022242652921344794, 0.018557330651423107, 0.009508047013259196,
         0.0018712349281955923, 0.00015754461742496055, 4.60469890584318e-06,
         -2.304047769118826e-10, 2.6633922742578204e-12},
        {1.0, 1.3653349817554064, 0.7620591645536234, 0.22009110576413124, 0.03415891436709477,
         0.00263861676657016, 7.646752923027944e-05},
    },
    {
        6,
        0.9836282730102539,
        {-0.016743100507663373, -0.0011295143874558028, 0.001056288621524929,
         0.00020938631748758808, 1.4962478375834237e-05, 4.4969678992770644e-07,
         4.625961635228786e-09, -2.811287356288318e-14, 9.905570997331033e-17},
        {1.0, 0.5914293448864175, 0.1381518657490833, 0.016074608709367652, 0.0009640118070051656,
         2.7533547476472603e-05, 2.82243172016108e-07},
    },
    {
        18,
        0.9971456527709961,
        {-0.002497821279189813, -7.79190719229054e-06, 2.5472303741302746e-05,
         1.6239777734251093e-06, 3.963410113048012e-08, 4.116328311909442e-10,
         1.4559628671867504e-12, -1.1676501239718427e-18},
        {1.0, 0.2071231122144225, 0.01694108381209759, 0.0006905382656226846,
         1.4500735981823264e-05, 1.4443775662814415e-07, 5.097612765997785e-10},
    },
};

static inline double correction(const piece *of, double x) {
    double t = x - of->origin;
    double above = of->above[TERMS - 1], below = of->below[TERMS - 1];
#pragma GCC unroll 10
    for (int i = TERMS - 2; i >= 0; i--) {
        above = above * t + of->above[i];
        below = below * t + of->below[i];
    }
    return above / below;
}

/* For q in (0, 1]. */
static double positive_side(double q) {
    double p = 1 - q;
    if (p <= 0.5) {
        double g = p * (p + 10);
        return g * centre.lead + g * correction(&centre, p);
    }
    if (q >= 0.25) {
        return sqrt(-2 * sb_log(q)) / (shoulder.lead + correction(&shoulder, q));
    }
    double x = sqrt(-sb_log(q));
    const piece *tail =
        &tails[(x >= tails[1].origin) + (x >= tails[2].origin) + (x >= tails[3].origin)];
    return tail->lead * x + correction(tail, x) * x;
}

double sb_mindspore_erfc_inverse(double z) {
    /* MindSpore steps inside by one float32, not one double. */
    if (z <= 0) {
        z = 0x1p-149;
    } else if (z >= 2) {
        z = 2 - 0x1p-23;
    }
    double mirrored = 2 - z;
    return copysign(positive_side(mirrored < z ? mirrored : z), 1 - z);
}
