// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "tools/history/dump/dump.h"

#define CANDIDATES_MAX	64
#define READ_COSTS	64	/* bytes, at least */

size_t dump_read_physical(struct dump *dump, uint64_t address, void *to, size_t size)
{
	size_t done = 0;

	memset(to, 0, size);
	for (size_t span; done < size; done += span, address += span) {
		struct dump_page *page = &dump->cache[address / DUMP_PAGE % DUMP_CACHED];
		uint64_t last = address | (DUMP_PAGE - 1), cost;

		span = last - address < size - done ? last - address + 1 : size - done;
		cost = page->address == last ? READ_COSTS + span : DUMP_PAGE;
		if (dump->ration < cost)
			break;
		dump->ration -= cost;
		if (page->address != last)
			page->address = memory_read(&dump->memory, last - (DUMP_PAGE - 1),
						    page->bytes, DUMP_PAGE) ? last : 0;
		if (!page->address)
			break;
		memcpy((uint8_t *)to + done, page->bytes + address % DUMP_PAGE, span);
	}
	return done;
}

/* x86-64's tables and arm64's differ only in which bit tells a table from a large page. */
static bool translate(struct dump *dump, uint64_t address, uint64_t *physical)
{
	const struct sr_anchor *anchor = &dump->anchor;
	const uint32_t step = anchor->page_shift - 3;
	const bool is_x86 = anchor->machine == EM_X86_64;
	uint64_t table = anchor->page_table, entry;

	if (address >> 63 == 0)
		return false;
	address &= (1ULL << anchor->address_bits) - 1;
	for (uint32_t shift = anchor->page_shift +
	     (anchor->address_bits - anchor->page_shift - 1) / step * step;; shift -= step) {
		dump_read_physical(dump, table + (address >> shift) * sizeof(entry), &entry,
				   sizeof(entry));
		if (!(entry & 1))
			return false;
		address &= (1ULL << shift) - 1;
		/* Above these are flags, and the bit that says that memory is encrypted. */
		table = entry & ((1ULL << (is_x86 ? 46 : 48)) - 1) & -(1ULL << anchor->page_shift);
		if (shift == anchor->page_shift || (is_x86 ? entry & 0x80 : !(entry & 2))) {
			*physical = (table & -(1ULL << shift)) + address;
			return true;
		}
	}
}

size_t dump_read(struct dump *dump, uint64_t address, void *to, size_t size)
{
	size_t done = 0;
	uint64_t physical;

	for (size_t span; done < size && translate(dump, address + done, &physical); done += span) {
		span = DUMP_PAGE - physical % DUMP_PAGE < size - done ?
		       DUMP_PAGE - physical % DUMP_PAGE : size - done;
		if (!dump_read_physical(dump, physical, (uint8_t *)to + done, span))
			break;
	}
	memset((uint8_t *)to + done, 0, size - done);
	return done;
}

uint64_t dump_word(struct dump *dump, uint64_t address)
{
	uint64_t word;

	return dump_read(dump, address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

void dump_text(struct dump *dump, uint64_t address, char *to, size_t size)
{
	dump_read(dump, address, to, size);
	to[size - 1] = '\0';
}

uint64_t dump_history(struct dump *dump, uint32_t index)
{
	uint64_t history = dump->anchor.histories[index];

	return history && member64(dump, history, SR_HISTORY_ANCHOR) == dump->anchor.physical ?
	       history : 0;
}

/* These say how far an anchor gets through the checks. */
enum verdict { NO_ANCHOR, TOO_NEW, NO_HISTORY, UNREACHABLE, SOUND };

static enum verdict try_anchor(struct dump *dump, uint64_t address)
{
	struct sr_anchor *anchor = &dump->anchor;
	enum verdict verdict = NO_HISTORY;

	dump_read_physical(dump, address, anchor, sizeof(*anchor));
	if (anchor->physical != address)
		return NO_ANCHOR;
	if (anchor->version > SR_ANCHOR_VERSION)
		return TOO_NEW;
	if ((anchor->machine != EM_X86_64 && anchor->machine != EM_AARCH64) ||
	    anchor->page_shift < 12 || anchor->page_shift > 16 || anchor->address_bits < 36 ||
	    anchor->address_bits > 57 || anchor->members < SR_CPU_LEVELS)
		return UNREACHABLE;
	anchor->release[sizeof(anchor->release) - 1] = '\0';
	anchor->host[sizeof(anchor->host) - 1] = '\0';
	for (uint32_t i = 0; i < SR_NAMES_MAX && verdict != SOUND; i++) {
		if (anchor->histories[i])
			verdict = dump_history(dump, i) ? SOUND : UNREACHABLE;
	}
	return verdict;
}

/*
 * Memory outlives a warm reboot, so there may be several. The newest that leads to a history
 * counts.
 */
static enum verdict find_anchor(struct dump *dump)
{
	uint64_t newest = 0, tried = 0, failures = 0;
	enum verdict best = NO_ANCHOR;
	struct sr_anchor chosen = { 0 };
	char magic[sizeof(chosen.magic)];

	vector_for_each(range, &dump->memory.ranges) {
		for (uint64_t at = (range->start + SR_ANCHOR_ALIGN - 1) &
		     -(uint64_t)SR_ANCHOR_ALIGN; at < range->start + range->stored &&
		     tried < CANDIDATES_MAX; at += SR_ANCHOR_ALIGN) {
			enum verdict verdict = NO_ANCHOR;

			if (at % (1U << 30) == 0)
				progress("searching the dump, at %" PRIu64 " GiB", at >> 30);
			if (!memory_read(&dump->memory, at, magic, sizeof(magic)))
				failures++;
			else if (!memcmp(magic, SR_ANCHOR_MAGIC, sizeof(magic)))
				verdict = try_anchor(dump, at);
			if (verdict == NO_ANCHOR)
				continue;
			tried++;
			newest = dump->anchor.loaded > newest ? dump->anchor.loaded : newest;
			if (verdict > best ||
			    (verdict == best && dump->anchor.loaded > chosen.loaded)) {
				best = verdict;
				chosen = dump->anchor;
			}
		}
	}
	progress(NULL);
	dump->anchor = chosen;
	dump->memory.is_cut |= dump->memory.compressed && failures;
	if (best == SOUND && chosen.loaded < newest)
		warn("the module was loaded again later, with no history that can be read; "
		     "this one is from an earlier boot");
	return best;
}

struct dump *dump_open(const char *path)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));
	enum verdict verdict;

	memory_open(&dump->memory, path);
	dump->ration = 4 * dump->memory.size + (256 << 20);
	verdict = find_anchor(dump);
	if (verdict == TOO_NEW)
		die("%s is of a newer stackring module than this program; use that version's",
		    path);
	if (verdict == NO_HISTORY)
		die("stackring was loaded in %s, but no history was running; next time, "
		    "\"stackring start\" one", path);
	if (verdict != SOUND && dump->memory.is_cut)
		die("%s is cut short or damaged, and no history can be reached in what is left; "
		    "copy or dump it again", path);
	if (verdict == UNREACHABLE)
		die("%s has a history, but the way to it is damaged or was filtered out; "
		    "dump it again, with all kernel pages", path);
	if (verdict == NO_ANCHOR)
		die("no sign of stackring in %s; "
		    "it must be of a whole machine that had the module loaded", path);
	if (dump->memory.is_cut)
		warn("%s is cut short or damaged, so some events and names may be missing", path);
	return dump;
}

void dump_close(struct dump *dump)
{
	memory_close(&dump->memory);
	free(dump);
}
