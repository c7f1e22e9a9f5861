/* realloc. The semantics has no way to ask for a block's size, so a program that reaches realloc
   allocates and frees through the first two functions, which keep a list of the sizes. */
#include <stdlib.h>
#include <string.h>
#include "model.h"

struct __certgen_block {
    void *start;
    long bytes;
    struct __certgen_block *next;
};

static struct __certgen_block *__certgen_blocks;

void *__certgen_malloc(long bytes)
{
    struct __certgen_block *block = malloc(sizeof *block);
    block->start = malloc(bytes);
    block->bytes = bytes;
    block->next = __certgen_blocks;
    if (bytes > 0) /* A pointer to an empty block cannot be compared with the others. */
        __certgen_blocks = block;
    return block->start;
}

/* Takes the block off the list, and gives its size, or 0 if it was not there. */
static long __certgen_unlist(void *start)
{
    for (struct __certgen_block **link = &__certgen_blocks; *link; link = &(*link)->next)
        if ((*link)->start == start) {
            long bytes = (*link)->bytes;
            *link = (*link)->next;
            return bytes;
        }
    return 0;
}

void __certgen_free(void *start)
{
    __certgen_unlist(start);
    free(start);
}

void *realloc(void *old, size_t bytes)
{
    if (!old)
        return __certgen_malloc(bytes);
    long had = __certgen_unlist(old);
    if (had == 0 || bytes == 0) {
        free(old); /* A fault, if it is not the start of a live block. */
        __certgen_unsupported("`realloc` from or to no bytes, or of the caller's block,");
    }
    void *new = __certgen_malloc(bytes);
    memcpy(new, old, had < bytes ? had : bytes);
    free(old);
    return new;
}
