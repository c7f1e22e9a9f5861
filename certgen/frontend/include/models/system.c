/* Allocation, output files, clocks, OpenMP's runtime in a serial program, and gcc's builtins. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include "model.h"

void *aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)))
        __certgen_fault("an alignment is not a power of two");
    return malloc(size);
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return 22; /* EINVAL */
    *block = malloc(size);
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strcmp(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    if (*one == *other)
        return 0;
    int size = 1 + rand() % 255; /* Only the sign is specified. */
    return (unsigned char)*one < (unsigned char)*other ? -size : size;
}

char *strcpy(char *target, const char *text)
{
    return __builtin_memcpy(target, text, strlen(text) + 1);
}

void bzero(void *block, size_t bytes) { __builtin_memset(block, 0, bytes); }

void srand(unsigned seed) {}
void srandom(unsigned seed) {}
void srand48(long seed) {}
double drand48(void) { return clock() % (1L << 48) / 0x1p48; }

time_t time(time_t *result)
{
    time_t now = rand();
    if (result)
        *result = now;
    return now;
}

double difftime(time_t end, time_t start) { return (double)end - (double)start; }

int gettimeofday(struct timeval *now, void *zone)
{
    if (zone)
        __certgen_unsupported("a time zone");
    now->tv_sec = rand();
    now->tv_usec = rand() % 1000000;
    return 0;
}

int clock_gettime(clockid_t which, struct timespec *now)
{
    now->tv_sec = rand();
    now->tv_nsec = rand() % 1000000000;
    return 0;
}

FILE *fopen(const char *path, const char *mode)
{
    __certgen_assume("a file that is opened for writing opens");
    if (mode[0] != 'w' && mode[0] != 'a')
        __certgen_unsupported("reading a file");
    return malloc(1);
}

int fclose(FILE *file)
{
    if (!file)
        __certgen_fault("a null pointer is given to `fclose`");
    free(file);
    return 0;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    __certgen_assume("writing to a file succeeds");
    if (size == 0 || count == 0)
        return 0;
    char copy[size * count];
    __builtin_memcpy(copy, data, size * count);
    return count;
}

int omp_get_num_threads(void)
{
    __certgen_assume("OpenMP's runtime reports one thread and one processor");
    return 1;
}

int omp_get_thread_num(void) { return omp_get_num_threads() - 1; }
int omp_get_max_threads(void) { return omp_get_num_threads(); }
int omp_get_num_procs(void) { return omp_get_num_threads(); }
int omp_in_parallel(void) { return omp_get_num_threads() > 1; }
void omp_set_num_threads(int count) {}
void omp_set_dynamic(int is_on) {}
double omp_get_wtime(void) { return clock() / 1e9; }

#define BIT_COUNTS(T, s) \
    int __builtin_popcount##s(T x) { \
        int count = 0; \
        for (; x; x >>= 1) \
            count += x & 1; \
        return count; \
    } \
    int __builtin_ctz##s(T x) { \
        if (!x) \
            __certgen_fault("the trailing zeros of 0 are counted"); \
        return __builtin_popcount##s((x & -x) - 1); \
    } \
    int __builtin_clz##s(T x) { \
        if (!x) \
            __certgen_fault("the leading zeros of 0 are counted"); \
        int count = 8 * sizeof x; \
        for (; x; x >>= 1) \
            count--; \
        return count; \
    }

BIT_COUNTS(unsigned, )
BIT_COUNTS(unsigned long, l)
BIT_COUNTS(unsigned long long, ll)

int ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
