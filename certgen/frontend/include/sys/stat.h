#ifndef __CERTGEN_SYS_STAT_H
#define __CERTGEN_SYS_STAT_H
#include <sys/types.h>
/* The union makes the type unsupported, so its true layout does not matter. */
struct stat { mode_t st_mode; off_t st_size; time_t st_mtime; union { long __rest; } __rest; };
#define S_IRWXU 0700
#define S_IRWXG 070
#define S_IRWXO 07
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define S_ISREG(mode) (((mode) & 0170000) == 0100000)
int stat(const char *, struct stat *);
int mkdir(const char *, mode_t);
#endif
