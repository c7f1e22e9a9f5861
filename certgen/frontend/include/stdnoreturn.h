#ifndef __CERTGEN_STDNORETURN_H
#define __CERTGEN_STDNORETURN_H
#define noreturn _Noreturn
#endif
