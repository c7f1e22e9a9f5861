#ifndef __CERTGEN_SYS_TYPES_H
#define __CERTGEN_SYS_TYPES_H
#include <stddef.h>
typedef long ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef int pid_t, clockid_t;
typedef unsigned char u_char;
typedef unsigned short ushort, u_short;
typedef unsigned int mode_t, uid_t, gid_t, uint, u_int;
typedef unsigned long ulong, u_long;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
#endif
