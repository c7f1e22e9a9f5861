#define REAL double
#define X(name) fftw_##name
#include "fftw_plans.h"
