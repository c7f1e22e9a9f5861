#ifndef __CERTGEN_LIBGEN_H
#define __CERTGEN_LIBGEN_H
char *basename(char *);
char *dirname(char *);
#endif
