#ifndef __CERTGEN_LOCALE_H
#define __CERTGEN_LOCALE_H
#define LC_NUMERIC 1
#define LC_ALL 6
char *setlocale(int, const char *);
#endif
