// SPDX-License-Identifier: GPL-2.0-only
/* What is kept beside a history, to read it by: notes on its sources, and its reader's journal. */
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "history/history.h"

#define SR_NOTES_MAX	SZ_32M

/*
 * The caller holds the session's lock. Whenever the machine stops, a dump finds only whole notes.
 */
int sr_notes_add(struct sr_session *session, u16 type, u16 source, const void *text, u32 size)
{
	struct sr_history *history = session->history;
	struct sr_notes *notes = history->notes;
	size_t used = notes ? notes->size : 0, more = sizeof(struct sr_note) + ALIGN(size, 8);
	size_t room = roundup_pow_of_two(max(struct_size(notes, notes, used + more), PAGE_SIZE));
	struct sr_note *note;

	lockdep_assert_held(&history->session->lock);
	if (room > SR_NOTES_MAX)
		return -ENOSPC;
	if (room > history->notes_room) {
		struct sr_notes *old = notes;

		notes = __vmalloc(room, GFP_KERNEL | __GFP_ZERO | __GFP_NORETRY | __GFP_NOWARN);
		if (!notes)
			return -ENOMEM;
		if (old)
			memcpy(notes, old, struct_size(old, notes, used));
		barrier();
		history->notes = notes;
		history->notes_room = room;
		vfree(old);
	}
	note = (struct sr_note *)(notes->notes + used);
	*note = (struct sr_note) { .type = type, .source = source, .size = size };
	memcpy(note + 1, text, size);
	barrier();
	notes->size += more;
	return 0;
}

static int sr_journal_add(struct sr_history *history, const void *bytes, u32 size)
{
	struct sr_store *journal = &history->journal;
	bool pushed = true;

	lockdep_assert_held(&history->session->lock);
	if (size) {
		local_irq_disable();
		pushed = sr_store_push(journal, &history->journal_push, bytes, size,
				       READ_ONCE(journal->epoch), 1);
		sr_store_commit(&history->journal_push);
		local_irq_enable();
		/*
		 * Without this, the next write would recycle a block because it has no spare one.
		 */
		flush_work(&journal->refill);
	}
	if (!pushed)
		return -ENOMEM;
	history->journal_time = ktime_get_ns();
	return 0;
}

int sr_history_note(struct sr_history *history, const struct sr_history_note *request)
{
	void *text;
	int err;

	if (request->type == SR_NOTE_SOURCE || request->type > SR_NOTE_SESSION ||
	    request->source >= SR_SOURCES_MAX)
		return -EINVAL;
	if (request->length > SR_NOTE_MAX)
		return -E2BIG;
	text = vmemdup_user(u64_to_user_ptr(request->text), request->length);
	if (IS_ERR(text))
		return PTR_ERR(text);

	mutex_lock(&history->session->lock);
	if (request->type == SR_NOTE_JOURNAL)
		err = sr_journal_add(history, text, request->length);
	else
		err = sr_notes_add(history->session, request->type, request->source, text,
				   request->length);
	mutex_unlock(&history->session->lock);
	kvfree(text);
	return err;
}

/* The result is valid while the session's lock is held. */
static const struct sr_note *sr_notes_find(const struct sr_notes *notes, u16 type, u16 source)
{
	const struct sr_note *found = NULL, *note;

	for (size_t at = 0; notes && at < notes->size; at += sizeof(*note) + ALIGN(note->size, 8)) {
		note = (const struct sr_note *)(notes->notes + at);
		if (note->type == type && note->source == source)
			found = note;
	}
	return found;
}

/* A fault on the caller's buffer may take any time, so the note is copied out of the lock. */
int sr_history_recall(struct sr_history *history, const struct sr_history_note *request)
{
	void *text = kvmalloc(SR_NOTE_MAX, GFP_KERNEL);
	const struct sr_note *note;
	int size;

	if (!text)
		return -ENOMEM;
	mutex_lock(&history->session->lock);
	note = sr_notes_find(history->notes, request->type, request->source);
	size = note ? note->size : -ENOENT;
	if (note)
		memcpy(text, note + 1, size);
	mutex_unlock(&history->session->lock);

	if (size > 0 &&
	    copy_to_user(u64_to_user_ptr(request->text), text, min_t(u64, size, request->length)))
		size = -EFAULT;
	kvfree(text);
	return size;
}
