#ifndef __CERTGEN_SYS_RESOURCE_H
#define __CERTGEN_SYS_RESOURCE_H
#include <sys/time.h>
#define RUSAGE_SELF 0
struct rusage { struct timeval ru_utime, ru_stime; long ru_maxrss, __other_counts[13]; };
int getrusage(int, struct rusage *);
#endif
