/* What a span means in view of the others: repeated records, wrappers and lost parents. */
#ifndef SF_IMPORT_REFINE_H
#define SF_IMPORT_REFINE_H

#include "tree.h"

/* Classify every node, then settle which are real roles and calls, and where each belongs. */
void refine_tree(struct tree *tree, struct sf_arena *arena);

#endif
