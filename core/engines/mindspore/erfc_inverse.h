#ifndef SB_ENGINES_MINDSPORE_ERFC_INVERSE_H
#define SB_ENGINES_MINDSPORE_ERFC_INVERSE_H

/* The inverse of erfc as MindSpore rounds it. Arguments outside (0, 2) are moved just inside. */
double sb_mindspore_erfc_inverse(double z);

#endif
