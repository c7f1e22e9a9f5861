/* What the models can say beyond C. */
void __certgen_assume(const char *condition);  /* is printed with each claim that reaches it */
void __certgen_fault(const char *reason);      /* is undefined behaviour */
void __certgen_unsupported(const char *what);  /* makes the claim unknown */
