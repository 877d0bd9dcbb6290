// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "tools/history/dump/tasks.h"

#define TASKS_MAX	(1U << 20)
#define MAPPINGS_MAX	(1U << 20)
#define NODES_MAX	65536		/* of one process's tree */
#define VM_EXEC		0x4

/*
 * struct mount is private. Before its struct vfsmount come a hash node, its parent, and where it is
 * mounted.
 */
#define MOUNT_HEAD	32
#define MOUNT_PARENT	16
#define MOUNT_POINT	24

/*
 * A node of a maple tree is its parent, N - 1 pivots and N slots. A pointer to one has its type in
 * bits 3 to 6.
 */
enum { MAPLE_LEAF = 1, MAPLE_RANGE, MAPLE_GAPS };

struct walk {
	struct dead_tasks *tasks;
	struct dump *dump;
	struct dsos *dsos;
	struct changes *changes;
	const struct process *known;
	struct change change;		/* but for its mapping */
	uint64_t mm, root_mount, root;
	uint32_t nodes;
};

/* Returns the path as the process saw it. It is built backwards from the end of @buffer. */
static const char *path_of(const struct walk *walk, uint64_t file, char buffer[PATH_MAX])
{
	struct dump *dump = walk->dump;
	uint64_t mount = member64(dump, file, SR_FILE_MOUNT);
	uint64_t dentry = member64(dump, file, SR_FILE_DENTRY);
	char *path = buffer + PATH_MAX - 1, name[NAME_MAX + 1];

	*path = '\0';
	for (int steps = 0; steps < 128 && dentry &&
	     (dentry != walk->root || mount != walk->root_mount); steps++) {
		uint64_t parent = member64(dump, dentry, SR_DENTRY_PARENT);

		if (dentry == member64(dump, mount, SR_MOUNT_ROOT)) {
			parent = dump_word(dump, mount - MOUNT_HEAD + MOUNT_PARENT) + MOUNT_HEAD;
			if (parent == mount)
				break;
			dentry = dump_word(dump, mount - MOUNT_HEAD + MOUNT_POINT);
			mount = parent;
			continue;
		}
		dump_text(dump, member64(dump, dentry, SR_DENTRY_NAME), name, sizeof(name));
		if (strlen(name) >= (size_t)(path - buffer))
			break;
		path = memcpy(path - strlen(name), name, strlen(name));
		*--path = '/';
		if (parent == dentry)
			break;
		dentry = parent;
	}
	return *path ? path : "[unknown file]";
}

/* The vDSO has no @file. */
static struct dso *dso_of(const struct walk *walk, uint64_t file)
{
	struct dump *dump = walk->dump;
	uint64_t inode = file ? member64(dump, file, SR_FILE_INODE) : 1;
	uint64_t *slot = map_at(&walk->tasks->files, inode);
	char path[PATH_MAX];
	struct dso *dso;

	if (!*slot) {
		dso = dsos_add_absent(walk->dsos);
		dso_describe(dso, file ? path_of(walk, file, path) : "[vdso]", "", 0);
		dso->absent->size = member64(dump, inode, SR_INODE_SIZE);
		dso->absent->written = (struct timespec) {
			.tv_sec = member64(dump, inode, SR_INODE_MTIME), .tv_nsec = -1
		};
		*slot = (uintptr_t)dso;
	}
	return (struct dso *)*slot;
}

static void add_vma(struct walk *walk, uint64_t vma, uint64_t first)
{
	struct dump *dump = walk->dump;
	struct mapping *mapping = &walk->change.mapping;
	uint64_t file;

	if (!(member64(dump, vma, SR_VMA_FLAGS) & VM_EXEC) ||
	    member64(dump, vma, SR_VMA_MM) != walk->mm)
		return;
	*mapping = (struct mapping) {
		.start = member64(dump, vma, SR_VMA_START), .end = member64(dump, vma, SR_VMA_END)
	};
	if (mapping->start != first || mapping->end <= first ||
	    (walk->known && maps_find(&walk->known->now, first)))
		return;
	file = member64(dump, vma, SR_VMA_FILE);
	if (file || first == member64(dump, walk->mm, SR_MM_VDSO))
		mapping->dso = dso_of(walk, file);
	mapping->offset = file ? member64(dump, vma, SR_VMA_PAGE) << dump->anchor.page_shift : 0;
	walk->change.is_generated = !mapping->dso;
	vector_push(walk->changes, walk->change);
}

/* The node covers the addresses from @first to @last. A pivot is the last address of its slot. */
static void walk_node(struct walk *walk, uint64_t entry, uint64_t first, uint64_t last, int depth)
{
	uint32_t type = entry >> 3 & 0xf, slots = type == MAPLE_GAPS ? 10 : 16;
	uint64_t words[32];

	if (type < MAPLE_LEAF || type > MAPLE_GAPS ||
	    depth > 16 || ++walk->nodes > NODES_MAX || walk->changes->count > MAPPINGS_MAX ||
	    !dump_read(walk->dump, entry & ~0xffULL, words, sizeof(words)))
		return;
	for (uint32_t i = 0; i < slots; i++) {
		uint64_t pivot = i + 1 < slots && (words[1 + i] || !i) ? words[1 + i] : last;
		uint64_t slot = words[slots + i];

		if (pivot < first)
			return;
		if (slot && type == MAPLE_LEAF)
			add_vma(walk, slot, first);
		else if (slot)
			walk_node(walk, slot, first, pivot, depth + 1);
		if (pivot >= last)
			return;
		first = pivot + 1;
	}
}

static void add_task(struct walk walk, uint64_t task, const struct processes *known, uint64_t since)
{
	struct dump *dump = walk.dump;
	struct dead_task dead = {
		.pid = member32(dump, task, SR_TASK_PID),
		.since = member64(dump, task, SR_TASK_STARTED),
	};
	uint64_t root = member_at(dump, member64(dump, task, SR_TASK_FS), SR_FS_ROOT);
	size_t before = walk.changes->count;

	walk.mm = member64(dump, task, SR_TASK_MM);
	if (!walk.mm)
		return;
	walk.known = processes_find(known, dead.pid);
	if (walk.known && walk.known->changed_at < dead.since) {
		/* The known process was an earlier one with the same id. */
		vector_push(walk.changes, (struct change) {
			.time = dead.since, .sequence = 0, .type = CHANGE_GONE, .pid = dead.pid
		});
		walk.known = NULL;
	}
	dead.since = walk.known ? walk.known->changed_at : MAX(dead.since, since);
	walk.change = (struct change) {
		.time = dead.since, .sequence = 0, .type = CHANGE_MAP, .pid = dead.pid
	};
	walk.root_mount = dump_word(dump, root);
	walk.root = dump_word(dump, root + sizeof(root));
	walk_node(&walk, member64(dump, walk.mm, SR_MM_TREE), 0, UINT64_MAX, 0);

	dump_text(dump, member_at(dump, task, SR_TASK_COMM), dead.comm, sizeof(dead.comm));
	if (walk.changes->count > before && !map_get(&walk.tasks->by_pid, dead.pid))
		*map_at(&walk.tasks->by_pid, dead.pid) = 1 + vector_push(&walk.tasks->tasks, dead);
}

void dead_tasks_add(struct dead_tasks *tasks, struct dump *dump, const struct processes *known,
		    uint64_t since, struct dsos *dsos, struct changes *changes)
{
	uint64_t head = member_at(dump, dump->anchor.tasks, SR_TASK_LIST);
	uint64_t node = dump_word(dump, head);
	struct map seen = { 0 };

	for (; node && node != head && seen.used < TASKS_MAX && !(*map_at(&seen, node))++;
	     node = dump_word(dump, node))
		add_task((struct walk) { .tasks = tasks,
					 .dump = dump, .dsos = dsos, .changes = changes },
			 node - dump->anchor.offsets[SR_TASK_LIST], known, since);
	map_clear(&seen);
}

bool dead_tasks_fit(const struct dead_tasks *tasks, const struct stackring_event *event)
{
	const struct stackring_task *task = event->task;
	uint64_t number = task->pid == task->tid ? map_get(&tasks->by_pid, task->pid) : 0;

	return !number || event->time < tasks->tasks.at[number - 1].since ||
	       !strcmp(task->comm, tasks->tasks.at[number - 1].comm);
}

void dead_tasks_free(struct dead_tasks *tasks)
{
	free(tasks->tasks.at);
	map_clear(&tasks->by_pid);
	map_clear(&tasks->files);
}
