#ifndef __CERTGEN_STRINGS_H
#define __CERTGEN_STRINGS_H
#include <stddef.h>
int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
int ffs(int);
void bzero(void *, size_t);
#endif
