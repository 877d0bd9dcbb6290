// SPDX-License-Identifier: GPL-2.0-only
/*
 * The static libraries of elfutils 0.192, as in Debian 13, call these wrappers of libc's trees and
 * do not have them. This is linked last, and so only there. A tree begins with its root; the lock
 * after that is not used.
 */
#include <search.h>
#include <stddef.h>

void *eu_tsearch(const void *key, void **root, __compar_fn_t compare)
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, __compar_fn_t compare)
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, __compar_fn_t compare)
{
	return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, __free_fn_t free_node)
{
	tdestroy(*root, free_node);
	*root = NULL;
}

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_search_tree_fini(void **root, __free_fn_t free_node)
{
	eu_tdestroy(root, free_node);
}
