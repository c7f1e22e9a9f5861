#ifndef __CERTGEN_STDALIGN_H
#define __CERTGEN_STDALIGN_H
#define alignas _Alignas
#define alignof _Alignof
#endif
