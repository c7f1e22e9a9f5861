#ifndef __CERTGEN_SCHED_H
#define __CERTGEN_SCHED_H
#include <time.h>
#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
struct sched_param { int sched_priority; };
int sched_yield(void);
int sched_get_priority_max(int);
int sched_setscheduler(int, int, const struct sched_param *);
#endif
