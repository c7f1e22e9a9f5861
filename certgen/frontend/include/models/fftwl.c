#define REAL long double
#define X(name) fftwl_##name
#include "fftw_plans.h"
