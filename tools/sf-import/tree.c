#include "tree.h"

/* The walks recurse, so a longer chain of parents is cut and goes on from the top. */
enum {
    DEEPEST = 500
};

static int start_order(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left;
    const struct node *b = *(struct node *const *)right;

    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void gather(struct tree *tree, const span_list *spans, struct sf_map *by_id,
                   struct sf_arena *arena)
{
    SF_EACH (span, spans) {
        if (!span->id.ptr) {
            span_merge(&tree->header, span, arena);
            continue;
        }

        struct sf_map_entry *entry = sf_map_put(by_id, arena, span->id);
        if (entry->value) {
            span_merge(&((struct node *)entry->value)->span, span, arena);
        } else {
            struct node *node = entry->value = SF_NEW(arena, struct node);

            *node = (struct node){.span = *span, .position = by_id->count};
        }
    }
}

static bool can_hang_below(const struct node *node, const struct node *parent)
{
    for (int depth = 0; parent; parent = parent->parent)
        if (parent == node || ++depth > DEEPEST)
            return false;
    return true;
}

/* List the nodes from the top down. */
static void descend(struct tree *tree, struct node *parent, int depth, struct sf_arena *arena)
{
    SF_SORT(&parent->children, start_order);
    for (size_t i = 0; i < parent->children.count; i++) {
        struct node *node = parent->children.items[i];

        if (depth == DEEPEST) {
            node->parent = &tree->root;
            SF_PUSH(arena, &tree->root.children, node);
            continue;
        }
        SF_PUSH(arena, &tree->nodes, node);
        descend(tree, node, depth + 1, arena);
    }
    if (depth == DEEPEST)
        parent->children.count = 0;
}

void tree_build(struct tree *tree, const span_list *spans, struct sf_arena *arena)
{
    struct sf_map by_id = {0};
    struct sf_map missing = {0};

    *tree = (struct tree){.header = span_new(arena), .root.span = span_new(arena)};
    gather(tree, spans, &by_id, arena);
    SF_EACH (entry, &by_id) {
        struct node *node = entry->value;
        struct node *parent =
            node->span.parent_id.len ? sf_map_get(&by_id, node->span.parent_id) : NULL;

        node->is_orphan = node->span.parent_id.len && !parent;
        if (node->is_orphan)
            sf_map_add(&missing, arena, node->span.parent_id);
        node->parent = parent && can_hang_below(node, parent) ? parent : &tree->root;
        SF_PUSH(arena, &node->parent->children, node);
    }
    tree->missing_parents = missing.count;
    descend(tree, &tree->root, 0, arena);
}

bool tree_move(struct node *node, struct node *parent, struct sf_arena *arena)
{
    size_t kept = 0;

    if (!can_hang_below(node, parent))
        return false;
    SF_EACH (child, &node->parent->children)
        if (*child != node)
            node->parent->children.items[kept++] = *child;
    node->parent->children.count = kept;
    node->parent = parent;
    SF_PUSH(arena, &parent->children, node);
    SF_SORT(&parent->children, start_order);
    return true;
}

bool tree_encloses(const struct node *outer, const struct node *inner)
{
    return outer->span.start != NO_TIME && inner->span.end != NO_TIME &&
           outer->span.start <= inner->span.start && inner->span.end <= outer->span.end;
}
