#ifndef __CERTGEN_ALLOCA_H
#define __CERTGEN_ALLOCA_H
#include <stddef.h>
void *alloca(size_t);
#endif
