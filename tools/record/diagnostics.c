// SPDX-License-Identifier: GPL-2.0-only
#include "tools/kernel/host.h"
#include "tools/record/diagnostics.h"

#define PLACES_SHOWN 3

void add_up_stats(struct stackring *session, uint64_t total[SR_STATS])
{
	uint64_t stats[SR_STATS];

	memset(total, 0, sizeof(stats));
	for (uint32_t cpu = 0; cpu < stackring_info(session)->cpus; cpu++) {
		int error = stackring_stats(session, cpu, stats, SR_STATS);

		for (int stat = 0; error >= 0 && stat < SR_STATS; stat++)
			total[stat] += stats[stat];
		if (error > 0)
			warn("the ring of CPU %u was corrupted and stopped; "
			     "its later events count as lost. Please report this", cpu);
	}
}

void warn_of_bpf(struct capture *capture)
{
	struct sr_source_info info = { .size = sizeof(info) };

	for (; !stackring_source(capture->session, &info); info.source++) {
		if (info.flags & SR_SOURCE_HIDDEN &&
		    !(*map_at(&capture->hidden_sources, info.source))++)
			warn("a BPF program is attached to %s, "
			     "and the events for which it returns 0 are hidden from us, %s; "
			     "detach it, or use --no-fields without a filter", info.label,
			     info.flags & SR_SOURCE_CHECKED ? "and count as lost" : "uncounted");
	}
}

static void diagnose_user_stacks(const struct capture *capture, const uint64_t total[SR_STATS])
{
	const struct sr_info *info = stackring_info(capture->session);
	uint64_t verified = 0, mismatches = 0;

	for (uint32_t cpu = 0; cpu < info->cpus; cpu++) {
		verified += capture->user_counts[cpu].verified;
		mismatches += capture->user_counts[cpu].mismatches;
	}
	if (mismatches)
		warn("%" PRIu64 " of %" PRIu64 " user stacks differ from what their copies give; "
		     "please report this, and use --unwind dwarf", mismatches, verified);
	else if (verified)
		say("all %" PRIu64 " user stacks that came with a copy agree with it", verified);
	if (info->flags & SR_CONFIG_USER_COPIES &&
	    total[SR_STAT_USER_GUESSED] > total[SR_STAT_RECORDS] / 100)
		warn("%" PRIu64 " user stacks could not be copied, and are flagged incomplete; "
		     "a larger --buffer has room for more", total[SR_STAT_USER_GUESSED]);
}

static int most_first(const void *left, const void *right)
{
	const struct unnamed_place *a = left, *b = right;

	return compare_values(b->frames, a->frames) ?: strcmp(a->path, b->path);
}

static void explain_unnamed(const struct sideband *sideband, const struct unnamed_place *place)
{
	const char *count = short_text("%" PRIu64 " frame%s", place->frames,
				       place->frames == 1 ? "" : "s");
	int error = map_get(&sideband->news.dsos.errors,
			    hash_bytes(place->path, strlen(place->path), 0));

	if (place->kind == UNNAMED_GENERATED)
		warn("no name for %s of generated code; "
		     "have its runtime write /tmp/perf-PID.map before the recording ends", count);
	else if (place->kind == UNNAMED_KERNEL)
		say("no name for %s of kernel code that has gone, or of a BPF program; "
		    "see net.core.bpf_jit_kallsyms", count);
	else if (place->kind == UNNAMED_UNMAPPED && sideband->was_deaf)
		warn("no name for %s; programs that ran as a CPU came online were not heard of",
		     count);
	else if (place->kind == UNNAMED_UNMAPPED)
		say("no name for %s outside all known code", count);
	else if (error == EMFILE || error == ENFILE)
		warn("no name for %s in %s, since there were no descriptors left to open it; "
		     "raise \"ulimit -Hn\"", count, place->path);
	else if (error == EACCES)
		warn("no name for %s in %s, which could not be read; run as root",
		     count, place->path);
	else if (error == ESTALE)
		warn("no name for %s in %s, which is not here or has changed since it ran; "
		     "put a copy back at that path", count, place->path);
	else if (error)
		warn("no name for %s in %s, which had gone or changed before it could be opened; "
		     "keep it a moment longer", count, place->path);
	else
		say("no name for %s in %s; its debug file would give them, with \"report "
		    "--debug-dir\" or --debuginfod", count, place->path);
}

/* A file that could not be opened matters more than one that is only stripped. */
void diagnose_names(struct capture *capture)
{
	const struct sideband *sideband = &capture->learner.sideband;
	struct unnamed *unnamed = &capture->unnamed;
	uint64_t shown[2] = { 0 }, others = 0, frames = 0;

	vector_for_each(refusal, &capture->resolver.pythons.refusals.items)
		say("%s", *refusal);
	if (sideband->news.dsos.has_too_many_pythons)
		warn("over %d builds of Python ran, and the later ones have no Python frames",
		     SR_PYTHONS_MAX);
	unnamed_tally(unnamed, capture->model);
	vector_sort(&unnamed->places, most_first);
	vector_for_each(place, &unnamed->places) {
		bool is_stripped = place->kind == UNNAMED_IN_FILE &&
				   !map_get(&sideband->news.dsos.errors,
					    hash_bytes(place->path, strlen(place->path), 0));

		if (shown[is_stripped]++ < PLACES_SHOWN) {
			explain_unnamed(sideband, place);
		} else {
			others++;
			frames += place->frames;
		}
	}
	if (others)
		say("no name for %" PRIu64 " more frames in %" PRIu64 " other file%s",
		    frames, others, others == 1 ? "" : "s");
}

/* The ways in which an event can fire and not reach us. */
static void diagnose_hidden(struct capture *capture)
{
	const struct sr_hooking *hooking = &capture->sources.hooking;
	const char *fate = capture->probe_misses.all ? "count as lost" :
			   "may be from before this snapshot";
	char *starved = hooking_caveat(hooking);

	if (starved)
		warn("%s", starved);
	else if (hooking->missed)
		warn("the function hooks missed %llu calls in all processes, which %s; too many "
		     "were under way at once, or nested too deeply, or they struck inside another "
		     "hook", hooking->missed, fate);
	free(starved);
	warn_of_bpf(capture);
	vector_for_each(source, &capture->sources.numbered) {
		if (source->misses)
			warn("%s missed %" PRIu64 " calls in all processes, which %s; "
			     "it was hit inside another probe, or by too many tasks at once",
			     source->name, source->misses, fate);
	}
	if (capture->sources.has_system_calls && capture->learner.sideband.news.dsos.has_32_bit)
		warn("a 32-bit program ran, and the kernel fires no syscalls:* event for those; "
		     "use raw_syscalls:sys_enter");
}

static void diagnose_time(const struct capture *capture, const uint64_t total[SR_STATS])
{
	char *clock_fault = host_clock_fault();

	if (clock_fault)
		warn("%s", clock_fault);
	free(clock_fault);
	if (total[SR_STAT_THROTTLES])
		warn("the kernel throttled the timer %" PRIu64 " times, so samples are missing; "
		     "lower -F or raise -c, or raise kernel.perf_event_max_sample_rate",
		     total[SR_STAT_THROTTLES]);
	if (capture->overdue > capture->taken / 20)
		say("%" PRIu64 " samples were due while interrupts were off, where a timer cannot "
		    "look; they show as " OVERDUE_FRAME ", under the function that turned them on",
		    capture->overdue);
}

void print_diagnostics(struct capture *capture)
{
	const struct sr_info *info = stackring_info(capture->session);
	uint64_t ring = (uint64_t)info->chunks * info->chunk_size;
	uint64_t bigger = 4 * ring < SR_RING_SIZE_MAX ? 4 * ring : SR_RING_SIZE_MAX;
	uint64_t total[SR_STATS];

	add_up_stats(capture->session, total);
	diagnose_hidden(capture);
	diagnose_time(capture, total);
	if (total[SR_STAT_PAIRS_UNTIMED])
		warn("%" PRIu64 " pairs began while too many were open, and could not have frozen "
		     "the history; time fewer", total[SR_STAT_PAIRS_UNTIMED]);
	if (total[SR_STAT_STALLS])
		say("%" PRIu64 " markers waited for room, %.3f s in all", total[SR_STAT_STALLS],
		    (double)total[SR_STAT_STALL_NS] / NS_PER_S);
	if (capture->order.undecodable)
		warn("%" PRIu64 " records could not be decoded; please report this",
		     capture->order.undecodable);
	if (total[SR_STAT_DROPPED_FULL])
		warn("%" PRIu64 " events found their %s ring full; try --buffer %" PRIu64 "%c, "
		     "--no-fields, --aggregate, or fewer events", total[SR_STAT_DROPPED_FULL],
		     human_size(ring), bigger >> (bigger >> 20 ? 20 : 10),
		     bigger >> 20 ? 'M' : 'K');
	if (total[SR_STAT_DROPPED_OVERSIZE])
		warn("%" PRIu64 " events were too large for a ring of %s; raise --buffer",
		     total[SR_STAT_DROPPED_OVERSIZE], human_size(ring));
	if (total[SR_STAT_DROPPED_HIDDEN])
		warn("%" PRIu64 " events were hidden by perf: a BPF program took them, "
		     "or they fired inside another; --no-fields without a filter avoids perf",
		     total[SR_STAT_DROPPED_HIDDEN]);
	if (total[SR_STAT_DROPPED_NESTED])
		warn("%" PRIu64 " events fired inside four others; "
		     "leave out events that tracing itself causes", total[SR_STAT_DROPPED_NESTED]);
	if (total[SR_STAT_CHUNKS_MALFORMED])
		warn("%" PRIu64 " chunks could not be read, and their events count as lost; check "
		     "that the module and this program match", total[SR_STAT_CHUNKS_MALFORMED]);
	if (total[SR_STAT_ATTACH_FAILURES])
		warn("a CPU came online but was traced late or not at all, "
		     "so events there are missing and not counted; record again");
	if (capture->learner.sideband.error)
		warn("a CPU came online, and perf would not tell what processes map there (%s), so "
		     "some user frames may lack names", strerror(capture->learner.sideband.error));
	if (capture->learner.sideband.lost)
		warn("processes came and went too fast to follow, "
		     "so some user frames may lack names");
	diagnose_user_stacks(capture, total);
	diagnose_names(capture);
	if (total[SR_STAT_MISMATCHES])
		warn("%" PRIu64 " of %" PRIu64 " kernel stacks differ from the kernel's own; "
		     "please report this, and load the module with replay=0",
		     total[SR_STAT_MISMATCHES], total[SR_STAT_VERIFIED]);
	else if (total[SR_STAT_VERIFIED])
		say("all %" PRIu64 " kernel stacks agree with the kernel's own",
		    total[SR_STAT_VERIFIED]);
}
