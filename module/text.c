// SPDX-License-Identifier: GPL-2.0-only
/* /dev/stackring.NAME.txt: what a history holds at the first read, as text. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "history/ordered.h"
#include "module/file.h"

struct sr_text {
	struct sr_session *session;	/* holds a reference */
	struct sr_ordered *ordered;	/* NULL until the first read */
	struct sr_store_view view;
	loff_t position;		/* of @item; the heading has 0 */
	const struct sr_item *item;
	struct sr_symbol symbol;
	struct sr_printer printer;
	char line[SR_LINE_SIZE(SR_MARKER_MAX)];
};

/* The file cannot seek, so it asks for the same item again or for the next. */
static void *sr_text_at(struct seq_file *file, loff_t *position)
{
	struct sr_text *text = file->private;
	struct sr_ordered *ordered = text->ordered ?:
				     sr_ordered_create(text->session->history, &text->view);

	if (ordered == ERR_PTR(-ENOMEM))
		pr_notice_ratelimited("too little memory to print %s; take a snapshot\n",
				      text->session->name);
	if (IS_ERR(ordered))
		return ordered;
	text->ordered = ordered;
	if (*position > text->position && !IS_ERR(text->item)) {
		text->item = sr_ordered_next(ordered);
		text->position = *position;
	}
	return *position ? (void *)text->item : SEQ_START_TOKEN;
}

static void *sr_text_next(struct seq_file *file, void *item, loff_t *position)
{
	++*position;
	return sr_text_at(file, position);
}

static void sr_text_stop(struct seq_file *file, void *item)
{
}

static void sr_show_heading(struct seq_file *file, const struct sr_text *text)
{
	const struct sr_store_view *view = &text->view;

	seq_printf(file, "# history %s, oldest first: SECONDS [CPU] TASK ID: EVENT: FIELDS\n",
		   text->session->name);
	if (view->recycled)
		seq_printf(file, "# %llu earlier events have made room for these\n",
			   view->recycled);
	if (view->frozen_time)
		seq_printf(file, "# it froze at %llu.%06llu, and has refused %llu events\n",
			   view->frozen_time / NSEC_PER_SEC,
			   view->frozen_time % NSEC_PER_SEC / NSEC_PER_USEC, view->failed);
}

static u64 sr_frame(const struct sr_definition *stack, u32 index)
{
	u64 address;

	memcpy(&address, (const u8 *)(stack + 1) + index * sizeof(address), sizeof(address));
	return address;
}

static u32 sr_depth(const struct sr_definition *stack)
{
	u32 words = (stack->record.units * SR_RECORD_UNIT - sizeof(*stack)) / sizeof(u64);

	return words - (words && stack->record.flags & SR_STACK_WITNESSED);
}

static void sr_show_flags(struct seq_file *file, char side, const struct sr_definition *stack)
{
	if (stack->record.flags & SR_STACK_TRUNCATED)
		seq_printf(file, "    [%c] (cut)\n", side);
	else if (stack->record.flags & SR_STACK_INCOMPLETE)
		seq_printf(file, "    [%c] (incomplete)\n", side);
}

/* Another module may have the address by now, so the name goes by the event's time. */
static void sr_show_kernel(struct seq_file *file, struct sr_symbol *symbol,
			   const struct sr_definition *stack, u64 time)
{
	u64 innermost = 0;

	for (u32 i = 0; i < sr_depth(stack); i++) {
		u64 address = sr_frame(stack, i);

		memset(symbol, 0, sizeof(*symbol));
		symbol->address = address - (i || !(stack->record.flags & SR_STACK_EXACT));
		symbol->time = time;
		if (sr_symbol_find(symbol)) {
			seq_printf(file, "    [k] %#llx\n", address);
			continue;
		}
		if (i == 1 && stack->record.flags & SR_STACK_LINKED && symbol->start == innermost)
			continue;
		innermost = symbol->start;
		seq_printf(file, *symbol->module ? "    [k] %*pE+%#llx [%*pE]\n" :
			   "    [k] %*pE+%#llx\n", (int)strlen(symbol->name), symbol->name,
			   address - symbol->start, (int)strlen(symbol->module), symbol->module);
	}
	sr_show_flags(file, 'k', stack);
}

/* It fails once the session has ended, since its sources have taken their names with them. */
static int sr_show_event(struct seq_file *file, struct sr_text *text, const struct sr_item *item)
{
	struct seq_buf line;
	bool has_ended;

	seq_buf_init(&line, text->line, sizeof(text->line));
	mutex_lock(&text->session->lock);
	sr_print_event(&line, &text->printer, text->session, &item->shown, SR_MARKER_MAX);
	has_ended = text->session->ended;
	mutex_unlock(&text->session->lock);
	if (has_ended)
		return -ENODEV;
	seq_write(file, text->line, seq_buf_used(&line));
	if (item->count > 1)
		seq_printf(file, " (%llu times)", item->count);
	seq_putc(file, '\n');
	if (item->kernel)
		sr_show_kernel(file, &text->symbol, item->kernel, item->shown.time);
	if (!item->user)
		return 0;
	for (u32 i = 0; i < sr_depth(item->user); i++)
		seq_printf(file, "    [u] %#llx\n", sr_frame(item->user, i));
	sr_show_flags(file, 'u', item->user);
	return 0;
}

static int sr_text_show(struct seq_file *file, void *at)
{
	const struct sr_item *item = at;

	if (at == SEQ_START_TOKEN)
		sr_show_heading(file, file->private);
	else if (item->lost)
		seq_printf(file, "%llu.%06llu [%03u] lost %llu events\n",
			   item->shown.time / NSEC_PER_SEC,
			   item->shown.time % NSEC_PER_SEC / NSEC_PER_USEC, item->shown.cpu,
			   item->lost);
	else
		return sr_show_event(file, file->private, item);
	return 0;
}

static const struct seq_operations sr_text_steps = {
	.start = sr_text_at,
	.next = sr_text_next,
	.stop = sr_text_stop,
	.show = sr_text_show,
};

/* The misc core holds its mutex here, so the session has not got past sr_name_remove(). */
static int sr_text_open(struct inode *inode, struct file *filp)
{
	struct sr_session *session = container_of(filp->private_data, struct sr_session,
						  text_device);
	struct sr_text *text;
	int err = sr_opener_may_trace(filp);

	if (err)
		return err;
	/* If loading fails, the module is freed whoever holds it. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENODEV;
	text = kvzalloc(sizeof(*text), GFP_KERNEL_ACCOUNT);
	filp->private_data = NULL;
	if (!text || seq_open(filp, &sr_text_steps)) {
		kvfree(text);
		return -ENOMEM;
	}
	kref_get(&session->references);
	text->session = session;
	((struct seq_file *)filp->private_data)->private = text;
	return nonseekable_open(inode, filp);
}

static int sr_text_release(struct inode *inode, struct file *filp)
{
	struct sr_text *text = ((struct seq_file *)filp->private_data)->private;

	if (text->ordered)
		sr_ordered_destroy(text->ordered);
	sr_session_put(text->session);
	kvfree(text);
	return seq_release(inode, filp);
}

const struct file_operations sr_text_ops = {
	.owner = THIS_MODULE,
	.open = sr_text_open,
	.read = seq_read,
	.release = sr_text_release,
};
