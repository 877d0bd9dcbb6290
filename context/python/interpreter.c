// SPDX-License-Identifier: GPL-2.0-only
/*
 * A description is of a file, so a new process is known from its first event, with no word from
 * the reader. The answer for an address space is kept in the cache of mappings, under its inverted
 * key, and so is looked up again whenever its mappings are.
 */
#include "context/python/interpreter.h"
#include "context/user/maps.h"

static bool sr_python_is_valid(const struct sr_python *python)
{
	u16 of_words = python->interpreter_id | python->interpreter_next |
		       python->interpreter_threads | python->thread_id | python->thread_frame |
		       python->ascii_text | python->interpreters;

	return python->minor >= 11 && PAGE_ALIGNED(python->place) && IS_ALIGNED(of_words, 8);
}

/* The caller keeps other writers out. A description never changes, so readers need no lock. */
int sr_interpreter_add(struct sr_maps *maps, const struct sr_python *python)
{
	if (!sr_python_is_valid(python))
		return -EINVAL;
	for (u32 i = 0; i < maps->python_count; i++) {
		if (maps->pythons[i].place == python->place)
			return -EEXIST;
	}
	if (maps->python_count == SR_PYTHONS_MAX)
		return -ENOSPC;
	maps->pythons[maps->python_count] = *python;
	/* Pairs with the acquires below. */
	smp_store_release(&maps->python_count, maps->python_count + 1);
	/* Whoever has a new stamp finds the new description. Pairs with sr_interpreter_search(). */
	smp_wmb();
	for (u32 tgid = 0; tgid < SR_MAPS_GENERATIONS; tgid++)
		sr_maps_next_generation(maps, tgid);
	return 0;
}

/* Returns whether the answer is up to date. One that is not may still be of use. */
bool sr_interpreter_cached(struct sr_maps *maps, const struct sr_space *space,
			   struct sr_interpreter *interpreter)
{
	struct sr_mapping found;
	u32 stamp, number;

	*interpreter = (struct sr_interpreter) { };
	if (!sr_maps_find(maps, ~space->key, 0, &found, &stamp))
		return false;
	number = offset_in_page(found.bias);
	/* Pairs with sr_interpreter_add(). */
	if (number > smp_load_acquire(&maps->python_count))
		return false;
	if (number)
		*interpreter = (struct sr_interpreter) {
			.layout = maps->pythons + number - 1,
			.number = number - 1,
			.code = found.bias - number,
		};
	return stamp == space->stamp;
}

void sr_interpreter_cache(struct sr_maps *maps, const struct sr_space *space,
			  struct sr_interpreter interpreter)
{
	u32 number = interpreter.layout ? interpreter.number + 1 : 0;

	sr_maps_store(maps, ~space->key, space->stamp, 0, &(struct sr_mapping) {
		.size = PAGE_SIZE, .bias = interpreter.code + number
	});
}

static bool sr_is_interpreter(const struct sr_maps *maps, struct vm_area_struct *vma,
			      struct sr_interpreter *interpreter)
{
	struct sr_mapping mapping;

	if (!vma || !(vma->vm_flags & VM_EXEC) || !vma->vm_file || !sr_describe_vma(vma, &mapping))
		return false;
	/* Pairs with sr_interpreter_add(). */
	for (u32 i = smp_load_acquire(&maps->python_count); i--;) {
		unsigned long code = maps->pythons[i].place - mapping.bias;

		if (sr_mapping_has(&mapping, code)) {
			*interpreter = (struct sr_interpreter) {
				.layout = maps->pythons + i, .number = i, .code = code
			};
			return true;
		}
	}
	return false;
}

/**
 * sr_interpreter_search() - looks for an interpreter among the mappings of a process
 * @maps: the session's
 * @mm: which is locked
 * @most: mappings to look at. It begins with the highest, which are mostly the oldest.
 * @interpreter: in: an earlier answer, or none
 *
 * Return: false if there are more mappings, and none so far was one.
 */
bool sr_interpreter_search(const struct sr_maps *maps, struct mm_struct *mm, u32 most,
			   struct sr_interpreter *interpreter)
{
	VMA_ITERATOR(iterator, mm, ULONG_MAX);
	struct vm_area_struct *vma;

	mmap_assert_locked(mm);
	/* The caller has read the stamp. Pairs with sr_interpreter_add(). */
	smp_rmb();
	if (sr_is_interpreter(maps, vma_lookup(mm, interpreter->code ?: mm->start_code),
			      interpreter))
		return true;
	*interpreter = (struct sr_interpreter) { };
	while ((vma = vma_prev(&iterator)) && !sr_is_interpreter(maps, vma, interpreter)) {
		if (!most--)
			return false;
	}
	return true;
}
