#ifndef __CERTGEN_SETJMP_H
#define __CERTGEN_SETJMP_H
/* A union is unsupported, so its true layout does not matter. */
typedef union { long __opaque; } jmp_buf[1];
int setjmp(jmp_buf);
void longjmp(jmp_buf, int);
#endif
