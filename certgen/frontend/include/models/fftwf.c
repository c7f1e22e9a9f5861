#define REAL float
#define X(name) fftwf_##name
#include "fftw_plans.h"
