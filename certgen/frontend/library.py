"""Finds the C models of library functions. They are trusted to agree with the real libraries."""

import re
from functools import cache

from certgen.frontend.compiler import HEADERS
from certgen.frontend.preprocess import Preprocessed, preprocess_model

WRAPPER = "__certgen_call_"

_FILES = {
    **{f"{prefix}.c": rf"{prefix}_\w+" for prefix in ("fftw", "fftwf", "fftwl")},
    "wrappers.c": rf"{WRAPPER}\w+",
    "math.c": r"""(exp2|expm1|log1p|cbrt|ldexp|scalbn|copysign|fdim|fma|sincos|l?l?rint|nearbyint
                  |l?lround|frexp|ilogb
                  |a(sin|cos|tan)h|modf|c(sqrt|log|pow|sin|cos|sinh|cosh))[fl]?""",
    "heap.c": "realloc",
    "system.c": r"""aligned_alloc|memalign|posix_memalign|strlen|strcmp|strcpy|bzero|ffs
                    |s?rand(om|48)?
                    |drand48|time|difftime|gettimeofday|clock_gettime|fopen|fclose|fwrite
                    |omp_\w+|__builtin_(clz|ctz|popcount)l?l?""",
}


def file_defining(name: str) -> str | None:
    """The only model that may define it."""
    files = (file for file, names in _FILES.items() if re.fullmatch(names, name, re.VERBOSE))
    return next(files, None)


@cache
def source_of(file: str) -> Preprocessed:
    return preprocess_model(HEADERS / "models" / file)
