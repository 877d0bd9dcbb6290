// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/kernel/module.h"
#include "tools/record/sleepers.h"
#include "tools/trace/preset.h"

/* Past this, a user stack has its first frame alone, and is flagged. */
#define COPIED_MAX (64U << 20)

static void copy_user_stack(struct sleepers *sleepers, struct sleeper *sleeper)
{
	const struct stackring_task *task = &sleeper->task;
	int fd = open(short_text("/proc/%u/task/%u/mem", task->local_pid, task->local_tid),
		      O_RDONLY | O_CLOEXEC);
	ssize_t got;

	if (fd < 0)
		return;
	sleeper->bytes = xmalloc(SR_COPY_MAX);
	got = pread(fd, sleeper->bytes, SR_COPY_MAX, sleeper->state.registers[SR_REG_SP]);
	sleeper->size = MAX(got, 0);
	sleeper->bytes = xrealloc(sleeper->bytes, sleeper->size);
	sleepers->copied += sleeper->size;
	close(fd);
}

static void take_python_stack(struct sleeper *sleeper, struct stackring *session)
{
	struct sr_sleeper request = {
		.size = sizeof(request),
		.local_tid = sleeper->task.local_tid,
		.python = (uintptr_t)xmalloc(SR_SLEEPER_PYTHON_MAX),
		.python_size = SR_SLEEPER_PYTHON_MAX,
	};
	void *records = (void *)(uintptr_t)request.python;

	if (!stackring_sleeper(session, &request)) {
		sleeper->python_size = request.python_size;
		sleeper->python_id = request.python_id;
	}
	sleeper->python = xrealloc(records, sleeper->python_size);
}

static void take_thread(struct sleepers *sleepers, struct stackring *session, int pid, int tid)
{
	uint32_t stacks = stackring_info(session)->flags;
	struct sleeper sleeper = {
		.state = { .size = sizeof(sleeper.state), .local_tid = tid },
		.task = { .local_pid = pid, .local_tid = tid },
	};
	size_t size = 0;
	char *comm;

	if (stackring_sleeper(session, &sleeper.state) || sleeper.state.state & STATES_GONE ||
	    (sleepers->only_uninterruptible && sleeper.state.state != STATE_UNINTERRUPTIBLE))
		return;
	sleeper.fields = (struct asleep) {
		.tid = sleeper.state.tid,
		.state = sleeper.state.state,
		.syscall = sleepers->without_syscalls ? -1 : sleeper.state.syscall,
	};
	/* /proc has a worker's longer name, and ends it with a newline. */
	comm = read_text(&size, "/proc/%d/task/%d/comm", pid, tid);
	if (comm && size)
		memcpy(sleeper.task.comm, comm,
		       MIN(size - 1, sizeof(((struct sr_task *)0)->comm) - 1));
	free(comm);
	if (stacks & SR_CONFIG_KERNEL_STACKS)
		sleeper.kernel = read_text(NULL, "/proc/%d/task/%d/stack", pid, tid);
	if (stacks & SR_CONFIG_USER_STACKS && sleeper.state.known &&
	    !(sleeper.state.flags & SR_EVENT_32_BIT) && sleepers->copied < COPIED_MAX) {
		copy_user_stack(sleepers, &sleeper);
		take_python_stack(&sleeper, session);
		sleepers->copied += sleeper.python_size;
	}
	vector_push(&sleepers->list, sleeper);
}

/* Returns the next entry that is a number, or 0. */
static int next_id(DIR *folder)
{
	const struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		if (atoi(entry->d_name) > 0)
			return atoi(entry->d_name);
	}
	if (folder)
		closedir(folder);
	return 0;
}

/* -p takes any of a process's threads. */
static int process_of(int tid)
{
	char *status = read_text(NULL, "/proc/%d/status", tid);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;
	int pid = line ? atoi(line + strlen("\nTgid:")) : tid;

	free(status);
	return pid;
}

static void take_process(struct sleepers *sleepers, struct stackring *session, int pid)
{
	DIR *threads = opendir(short_text("/proc/%d/task", pid));

	for (int tid; (tid = next_id(threads));)
		take_thread(sleepers, session, pid, tid);
}

static bool has_process(const struct sleepers *sleepers, int pid)
{
	vector_for_each(sleeper, &sleepers->list) {
		if (sleeper->task.local_pid == (uint32_t)pid)
			return true;
	}
	return false;
}

void sleepers_take(struct sleepers *sleepers, struct stackring *session, int pid)
{
	DIR *processes = pid ? NULL : opendir("/proc");

	/* /proc lists each process once, but -p may name two threads of one. */
	pid = pid ? process_of(pid) : 0;
	if (pid && !has_process(sleepers, pid))
		take_process(sleepers, session, pid);
	while ((pid = next_id(processes)))
		take_process(sleepers, session, pid);
}

static void sleeper_free(struct sleeper *sleeper)
{
	free(sleeper->kernel);
	free(sleeper->bytes);
	free(sleeper->python);
}

void sleepers_confirm(struct sleepers *sleepers, struct stackring *session, uint64_t time)
{
	struct sleeper *kept = sleepers->list.at;

	vector_for_each(sleeper, &sleepers->list) {
		struct sr_sleeper now = { .size = sizeof(now),
					  .local_tid = sleeper->task.local_tid };

		if (!stackring_sleeper(session, &now) && now.switches == sleeper->state.switches)
			*kept++ = *sleeper;
		else
			sleeper_free(sleeper);
	}
	sleepers->list.count = kept - sleepers->list.at;
	sleepers->time = time;
}

/* A line is such as "[<0>] ext4_sync_file+0x5c/0x110 [ext4]". /proc hides the address. */
static model_id name_frame(struct resolver *resolver, const char *line, uint64_t time)
{
	struct sr_symbol symbol = { .size = sizeof(symbol), .time = time };
	struct frame frame = { 0 };

	if (sscanf(line, "%*s %511[^+\n]+%" SCNx64 "/%*x%*[ ][%63[^]\n ]", symbol.name,
		   &frame.offset, symbol.module) >= 2)
		resolve_kernel_function(resolver, &symbol, &frame);
	return model_add(resolver->model, KIND_FRAME, &frame, sizeof(frame));
}

static model_id name_kernel_stack(struct resolver *resolver, const char *text, uint64_t time)
{
	model_id frames[SR_DEPTH_MAX];
	size_t depth = 0;

	for (; text && strchr(text, '\n') && depth < resolver->machine->info.max_depth;
	     text = strchr(text, '\n') + 1)
		frames[depth++] = name_frame(resolver, text, time);
	if (!depth)
		return model_add_stack(resolver->model, SR_STACK_INCOMPLETE, frames, 0);
	return model_add_stack(resolver->model, *text ? SR_STACK_TRUNCATED : 0, frames, depth);
}

/* Gives @event the sleeper's Python stack. Its records are definitions alone. */
static void decode_python(struct stackring_decoder *decoder, const struct sleeper *sleeper,
			  struct stackring_event *event)
{
	struct stackring_batch batch = { .data = sleeper->python, .size = sleeper->python_size };
	const struct stackring_event *none;

	stackring_decode(decoder, &batch, &none);
	event->ids = none->ids;
	event->python = stackring_definition(event, sleeper->python_id, SR_RECORD_PYTHON_STACK);
}

struct sample sleeper_sample(const struct sleepers *sleepers, struct sleeper *sleeper,
			     struct resolver *resolver, struct process *process)
{
	uint32_t stacks = resolver->machine->info.flags;
	struct stackring_decoder *decoder = NULL;
	struct stackring_copy copy = {
		.head = {
			.record.flags = sleeper->state.syscall < 0 ? SR_COPY_EXACT : 0,
			.start = sleeper->state.registers[SR_REG_SP],
			.known = sleeper->state.known,
		},
		.bytes = sleeper->bytes ?: "",
		.size = sleeper->size,
	};
	struct stackring_event event = { .time = sleepers->time, .task = &sleeper->task,
					 .copy = &copy };
	struct sample sample = {
		.time = sleepers->time,
		.cpu = sleeper->state.cpu,
		.task = resolve_task(resolver, &sleeper->task),
		.fields = &sleeper->fields,
		.fields_size = sizeof(sleeper->fields),
	};

	memcpy(copy.head.registers, sleeper->state.registers, sizeof(copy.head.registers));
	if (stacks & SR_CONFIG_KERNEL_STACKS)
		sample.kernel = name_kernel_stack(resolver, sleeper->kernel, sleepers->time);
	if (sleeper->python_id) {
		checked(stackring_decoder_new(&decoder, 1, 0));
		decode_python(decoder, sleeper, &event);
	}
	if (stacks & SR_CONFIG_USER_STACKS && copy.head.known)
		sample.user = resolve_user_stack(resolver, &event, process,
						 &(struct user_counts) { 0 });
	stackring_decoder_free(decoder);
	return sample;
}

void sleepers_free(struct sleepers *sleepers)
{
	vector_for_each(sleeper, &sleepers->list)
		sleeper_free(sleeper);
	free(sleepers->list.at);
	*sleepers = (struct sleepers) { 0 };
}
