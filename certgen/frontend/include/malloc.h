#ifndef __CERTGEN_MALLOC_H
#define __CERTGEN_MALLOC_H
#include <stdlib.h>
void *memalign(size_t, size_t);
#endif
