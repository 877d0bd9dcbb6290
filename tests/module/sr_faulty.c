// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver whose faults are known. Write "WAY COUNT" to its parameter "run". What it really did is
 * in its other parameters, for a test to compare with.
 */
#include <linux/delay.h>
#include <linux/idr.h>
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "compat/compat.h"

#define KEPT_MAX	4096
#define SLOW_MS		400

/* No call may be a jump, or be left out. */
#define STEP		static noinline __used
#define DONE()		barrier()

struct faulty_object {
	u64 before[3];
	struct rcu_head rcu;
	u64 after[19];
};

static struct kmem_cache *faulty_cache;
static DEFINE_MUTEX(faulty_lock);

static unsigned long long took;	/* nanoseconds, by the slow call or by the wait for the lock */
static unsigned long object;
module_param(took, ullong, 0444);
module_param(object, ulong, 0444);

/* So that unloading gives the leaks back. */
static struct {
	void (*release)(void *memory);
	void *memory;
} kept[KEPT_MAX];
static unsigned int kept_count;

static void keep(void (*release)(void *memory), void *memory)
{
	kept[kept_count].release = release;
	kept[kept_count++].memory = memory;
}

static void release_any(void *memory) { kvfree(memory); }
static void release_cached(void *memory) { kmem_cache_free(faulty_cache, memory); }
static void release_block(void *memory) { free_pages((unsigned long)memory, 2); }
static void release_exact(void *memory) { free_pages_exact(memory, 3 * PAGE_SIZE); }

static void release_percpu(void *memory)
{
	free_percpu((void __percpu __force *)(unsigned long)memory);
}

STEP void leak_small(void) { keep(release_any, kmalloc(150, GFP_KERNEL)); DONE(); }
STEP void leak_large(void) { keep(release_any, kmalloc(SZ_64K, GFP_KERNEL)); DONE(); }

STEP void leak_cached(void)
{
	keep(release_cached, kmem_cache_alloc(faulty_cache, GFP_KERNEL));
	DONE();
}

STEP void leak_pages(void) { keep(release_block, (void *)__get_free_pages(GFP_KERNEL, 2)); DONE(); }

STEP void leak_exact(void)
{
	keep(release_exact, alloc_pages_exact(3 * PAGE_SIZE, GFP_KERNEL));
	DONE();
}

STEP void leak_vmalloc(void) { keep(release_any, vmalloc(5 * PAGE_SIZE - 100)); DONE(); }

STEP void leak_percpu(void)
{
	keep(release_percpu, (void *)(unsigned long __force)__alloc_percpu(64, 8));
	DONE();
}

static void leak(unsigned int count)
{
	static void (*const ways[])(void) = { leak_small, leak_large, leak_cached, leak_pages,
					      leak_exact, leak_vmalloc, leak_percpu };

	while (count-- && kept_count + ARRAY_SIZE(ways) <= KEPT_MAX) {
		for (int i = 0; i < ARRAY_SIZE(ways); i++)
			ways[i]();
	}
}

static void release_one(void *memory) { __free_page(memory); }
static void release_map(void *memory) { vunmap(memory); }
static void release_ids(void *memory) { idr_destroy(memory); }

#ifdef SR_HAVE_BULK_ARRAY
#define get_pages_in_bulk alloc_pages_bulk_array
#else
#define get_pages_in_bulk alloc_pages_bulk
#endif

STEP void leak_in_bulk(void)
{
	struct page *pages[8] = { };
	void *objects[8];

	if (!kmem_cache_alloc_bulk(faulty_cache, GFP_KERNEL, 8, objects))
		return;
	for (int i = 0; i < 8; i++)
		keep(release_cached, objects[i]);
	/* Each call may give fewer than it is asked for. */
	for (int got = 0; got < 8;)
		got += get_pages_in_bulk(GFP_KERNEL, 8 - got, pages + got);
	for (int i = 0; i < 8; i++)
		keep(release_one, pages[i]);
}

/* These two are what the page cache asks for too. */
STEP void leak_movable(void) { keep(release_one, alloc_page(GFP_HIGHUSER_MOVABLE)); DONE(); }

STEP void leak_node(void)
{
	static DEFINE_IDR(ids);

	idr_alloc(&ids, &ids, 1, 0, GFP_KERNEL);
	keep(release_ids, &ids);
}

STEP void leak_map(void)
{
	struct page *pages[] = { ZERO_PAGE(0), ZERO_PAGE(0), ZERO_PAGE(0) };

	vunmap(vmap(pages, 2, VM_MAP, PAGE_KERNEL_RO));
	keep(release_map, vmap(pages, 3, VM_MAP, PAGE_KERNEL_RO));
}

/* The compiler may have made a copy of vfree() for this to call. */
STEP void tidy_table(void)
{
	void *table = vmalloc(SZ_16K);

#ifndef SR_HAVE_KVREALLOC_OLDSIZE
	table = kvrealloc(table, SZ_64K, GFP_KERNEL);
#endif
	kvfree(table);
	DONE();
}

static void leak_oddly(unsigned int unused)
{
	if (kept_count + 20 > KEPT_MAX)
		return;
	leak_in_bulk();
	leak_movable();
	leak_node();
	leak_map();
	tidy_table();
	DONE();
}

static void *handed_over;

STEP void tidy_in_bulk(void)
{
	void *objects[2];

	if (kmem_cache_alloc_bulk(faulty_cache, GFP_ATOMIC, ARRAY_SIZE(objects), objects))
		kmem_cache_free_bulk(faulty_cache, ARRAY_SIZE(objects), objects);
	DONE();
}

static enum hrtimer_restart free_in_timer(struct hrtimer *timer)
{
	kmem_cache_free_bulk(faulty_cache, 1, &handed_over);
	tidy_in_bulk();
	return HRTIMER_NORESTART;
}

/* The timer strikes a little later in each round, and so sometimes inside a probe. */
STEP void tidy_struck(unsigned int count)
{
	static struct hrtimer timer;

	sr_hrtimer_setup(&timer, free_in_timer, HRTIMER_MODE_REL_SOFT);
	for (unsigned int i = 0; i < count; i++) {
		handed_over = kmem_cache_alloc(faulty_cache, GFP_KERNEL | __GFP_NOFAIL);
		hrtimer_start(&timer, 20 * NSEC_PER_USEC + 100 * i, HRTIMER_MODE_REL_SOFT);
		for (int turn = 0; turn < 8; turn++)
			tidy_in_bulk();
		while (hrtimer_active(&timer))
			usleep_range(50, 100);
	}
}

STEP void free_in_worker(struct work_struct *work) { kfree(handed_over); DONE(); }
STEP void free_in_interrupt(struct tasklet_struct *tasklet) { vfree(handed_over); DONE(); }

STEP void free_after_rcu(struct rcu_head *head)
{
	kfree(container_of(head, struct faulty_object, rcu));
	DONE();
}

static DECLARE_WORK(freeing_work, free_in_worker);
static DECLARE_TASKLET(freeing_tasklet, free_in_interrupt);

/* The sleep lets the kernel's worker finish the free. */
STEP void area(unsigned int unused)
{
	handed_over = vmalloc(PAGE_SIZE);
	object = (unsigned long)handed_over;
	tasklet_schedule(&freeing_tasklet);
	tasklet_kill(&freeing_tasklet);
	msleep(20);
	DONE();
}

/* None of this leaks. */
STEP void tidy_once(void)
{
	struct faulty_object *one = kmalloc(sizeof(*one), GFP_KERNEL);
	struct faulty_object *other = kmalloc(sizeof(*other), GFP_KERNEL);
	void *many[20];

	kfree_rcu(one, rcu);
	call_rcu(&other->rcu, free_after_rcu);
	for (int i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = kmem_cache_alloc(faulty_cache, GFP_KERNEL);
	kmem_cache_free_bulk(faulty_cache, ARRAY_SIZE(many), many);

	handed_over = kmalloc(SZ_32K, GFP_KERNEL);
	schedule_work(&freeing_work);
	flush_work(&freeing_work);
	handed_over = vmalloc(2 * PAGE_SIZE);
	tasklet_schedule(&freeing_tasklet);
	tasklet_kill(&freeing_tasklet);
	free_percpu(__alloc_percpu(32, 8));
	free_pages_exact(alloc_pages_exact(5 * PAGE_SIZE, GFP_KERNEL), 5 * PAGE_SIZE);
}

static void tidy(unsigned int count)
{
	while (count--)
		tidy_once();
}

STEP int faulty_step(unsigned int ms)
{
	if (ms)
		msleep(ms);
	DONE();
	return ms ? -ETIMEDOUT : 0;
}

/* Through a pointer, so that the compiler makes no copies of it. */
static int (*step)(unsigned int ms) __used = faulty_step;

STEP void slow_path(void)
{
	u64 began = ktime_get_ns();

	READ_ONCE(step)(SLOW_MS);
	took = ktime_get_ns() - began;
}

static void calls(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		if (i == count / 2)
			slow_path();
		else
			READ_ONCE(step)(0);
	}
}

static void faulty_nest(unsigned int depth);
static void (*nest)(unsigned int depth) __used = faulty_nest;

static noinline void faulty_nest(unsigned int depth)
{
	if (depth > 1)
		READ_ONCE(nest)(depth - 1);
	msleep(50);
	DONE();
}

static void recurse(unsigned int depth)
{
	u64 began = ktime_get_ns();

	READ_ONCE(nest)(min(depth, 10U));
	took = ktime_get_ns() - began;
}

static DECLARE_COMPLETION(is_held);

STEP void hold_lock(struct work_struct *work)
{
	mutex_lock(&faulty_lock);
	complete(&is_held);
	msleep(SLOW_MS);
	mutex_unlock(&faulty_lock);
}

static DECLARE_WORK(holding_work, hold_lock);

STEP void wait_for_lock(unsigned int unused)
{
	u64 began;

	queue_work(system_long_wq, &holding_work);
	wait_for_completion(&is_held);
	began = ktime_get_ns();
	mutex_lock(&faulty_lock);
	took = ktime_get_ns() - began;
	mutex_unlock(&faulty_lock);
	flush_work(&holding_work);
}

STEP void make_object(void) { handed_over = kmalloc(3000, GFP_KERNEL); DONE(); }

/* It keeps the address of a member, after another task has freed the object. */
static void dangle(unsigned int unused)
{
	make_object();
	object = (unsigned long)handed_over + 24;
	schedule_work(&freeing_work);
	flush_work(&freeing_work);
}

static void page(unsigned int unused)
{
	object = __get_free_pages(GFP_KERNEL, 3) + PAGE_SIZE + 8;
	free_pages(object - PAGE_SIZE - 8, 3);
	DONE();
}

/* It has no result, and leaves an error where one would be. */
STEP void faulty_shrug(unsigned int unused)
{
	static unsigned long number;

	object = kstrtoul("none", 10, &number);
}

static int run(const char *text, const struct kernel_param *parameter)
{
	static const struct {
		const char *name;
		void (*run)(unsigned int count);
	} ways[] = {
		{ "leak", leak }, { "tidy", tidy }, { "calls", calls }, { "recurse", recurse },
		{ "contend", wait_for_lock }, { "oddly", leak_oddly }, { "struck", tidy_struck },
		{ "area", area },
		{ "dangle", dangle }, { "page", page }, { "ignore", faulty_shrug },
	};
	unsigned int count = 1;
	char name[16];

	for (int i = 0; sscanf(text, "%15s %u", name, &count) >= 1 && i < ARRAY_SIZE(ways); i++) {
		if (!strcmp(name, ways[i].name)) {
			ways[i].run(count);
			return 0;
		}
	}
	return -EINVAL;
}

module_param_call(run, run, NULL, NULL, 0200);

static void construct(void *memory)
{
}

static int __init faulty_init(void)
{
	faulty_cache = kmem_cache_create("sr_faulty", 320, 0, 0, construct);
	return faulty_cache ? 0 : -ENOMEM;
}

static void __exit faulty_exit(void)
{
	while (kept_count--)
		kept[kept_count].release(kept[kept_count].memory);
	rcu_barrier();
	kmem_cache_destroy(faulty_cache);
}

module_init(faulty_init);
module_exit(faulty_exit);
MODULE_DESCRIPTION("A driver with known leaks, delays and a contended lock, for stackring's tests");
MODULE_LICENSE("GPL");
