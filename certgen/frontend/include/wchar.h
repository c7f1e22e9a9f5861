#ifndef __CERTGEN_WCHAR_H
#define __CERTGEN_WCHAR_H
#include <stddef.h>
typedef unsigned int wint_t;
size_t wcslen(const wchar_t *);
int wprintf(const wchar_t *, ...);
#endif
