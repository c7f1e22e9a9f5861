/* No include guard: NDEBUG is read at each inclusion. */
#undef assert
#ifdef NDEBUG
#define assert(test) ((void)0)
#else
void __certgen_fault(const char *reason);
#define assert(test) ((test) ? (void)0 : __certgen_fault("an assertion fails"))
#endif
#undef static_assert
#define static_assert _Static_assert
