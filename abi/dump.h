/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What leads from a memory dump to the histories in it, with no vmlinux. All that it
 * refers to of stackring's own is in whole pages, since a filtered dump may lack slabs.
 * docs/abi.md says how it is read.
 */
#ifndef SR_ABI_DUMP_H
#define SR_ABI_DUMP_H

#include "ioctl.h"

#define SR_ANCHOR_MAGIC		"stackring anchor"
#define SR_ANCHOR_ALIGN		32768
#define SR_ANCHOR_VERSION	1

#define SR_EPOCHS		256
#define SR_PUSH_DONE		(~0ULL)

/* Where each member is in its structure. New ones are added at the end. */
enum sr_member {
	SR_HISTORY_ANCHOR, /* the anchor's physical address, while the history is listed there */
	SR_HISTORY_NAME,
	SR_HISTORY_INFO,		/* a struct sr_info */
	SR_HISTORY_STORE,
	SR_HISTORY_JOURNAL,		/* another store */
	SR_HISTORY_JOURNAL_PUSH,	/* where a write to that is copying to, or SR_PUSH_DONE */
	SR_HISTORY_JOURNAL_TIME,	/* of the last write, even of nothing */
	SR_HISTORY_NOTES,		/* points to a struct sr_notes */
	SR_HISTORY_NAMESPACED,	/* 32 bits: whether its local ids are another pid namespace's */
	SR_HISTORY_CPUS,		/* a pointer for each, or 0 */

	SR_STORE_EPOCH,	/* 32 bits, as is the next; all else has 64 unless it says so */
	SR_STORE_FLOOR,
	SR_STORE_HEAD,
	SR_STORE_TAIL,
	SR_STORE_BLOCKS,		/* points to an array of pointers to pages */
	SR_STORE_SLOTS,
	SR_STORE_EPOCHS,		/* an array of struct sr_epoch */
	SR_STORE_FROZEN,		/* 8 bits */
	SR_STORE_FROZEN_TIME,

	SR_CPU_RING,			/* points to a struct sr_ring_header */
	SR_CPU_POSITION,		/* 32 bits: the next that its drain will take */
	SR_CPU_STAGE,			/* points to entries */
	/* This and the next have 32 bits. They bound the staged bytes that are not stored yet. */
	SR_CPU_STAGE_FIRST,
	SR_CPU_STAGE_END,
	SR_CPU_PUSH_INDEX,		/* where it is copying to, or SR_PUSH_DONE */
	SR_CPU_PUSH_SIZE,		/* 32 bits */
	SR_CPU_LOST,	/* of the first writer's counter, as far as its drain has seen it */
	SR_CPU_UNTOLD,			/* its losses that no entry tells of */
	SR_CPU_BROKEN,	/* 8 bits: whether the store has refused a chunk of the next's epoch */
	SR_CPU_BROKEN_EPOCH,		/* 32 bits */
	SR_CPU_TRAIL_SIZE, /* no offset, but how much further those four are for each next writer */

	SR_MODULE_LIST,
	SR_MODULE_NAME,
	SR_MODULE_SELF,
	SR_MODULE_SYMBOLS,		/* points to a struct mod_kallsyms */
	SR_SYMBOLS_TABLE,
	SR_SYMBOLS_COUNT,		/* 32 bits */
	SR_SYMBOLS_NAMES,

	SR_TASK_LIST,
	SR_TASK_PID,			/* 32 bits */
	SR_TASK_STARTED,
	SR_TASK_COMM,
	SR_TASK_MM,
	SR_TASK_FS,
	SR_FS_ROOT,			/* a mount and a dentry */
	SR_MM_TREE,			/* the root of a maple tree */
	SR_MM_VDSO,
	SR_VMA_START,
	SR_VMA_END,
	SR_VMA_MM,
	SR_VMA_FLAGS,
	SR_VMA_PAGE,
	SR_VMA_FILE,
	SR_FILE_MOUNT,
	SR_FILE_DENTRY,
	SR_FILE_INODE,
	SR_INODE_SIZE,
	SR_INODE_MTIME,			/* seconds */
	SR_DENTRY_PARENT,
	SR_DENTRY_NAME,			/* points to text */
	SR_MOUNT_ROOT,

	SR_MODULE_CONSTANTS,		/* points to memory that has its ELF notes */
	SR_MODULE_CONSTANTS_SIZE,	/* 32 bits */

	SR_CPU_LEVELS,			/* points to the first writer's level */
	SR_LEVEL_SIZE,			/* no offset, but how much further the next writer's is */
	/*
	 * This points to the totals that have yet to be sent. Each is a message of abi/total.h,
	 * padded to 8 bytes, whose count may be 0. Its event has a time only while it is sent.
	 */
	SR_LEVEL_TOTALS,
	SR_LEVEL_TOTALS_WORDS,		/* 32 bits, as are the next two; a word has 8 bytes */
	SR_LEVEL_GENERATION,		/* of their ids */
	SR_LEVEL_EPOCH,
	SR_LEVEL_TIME,			/* no earlier than the first event of any of them */
	SR_MEMBERS
};

/**
 * struct sr_anchor - is found by its first bytes, at a multiple of SR_ANCHOR_ALIGN
 * @magic: SR_ANCHOR_MAGIC, with no NUL
 * @physical: its own address, which tells it from a copy
 * @version: SR_ANCHOR_VERSION; it changes only if what follows cannot simply grow
 * @members: how many @offsets there are
 * @loaded: when the module was, in nanoseconds since 1970. An anchor outlives a warm reboot.
 * @booted: when CLOCK_MONOTONIC was zero, likewise
 * @page_table: the physical address of a top table that maps the kernel
 * @address_bits: how many of an address that table translates
 * @page_shift: the logarithm of a page's size
 * @machine: as in an ELF header
 * @vmcoreinfo: the physical address of that note, or 0
 * @module: stackring's own struct module, which is on the list of them all
 * @tasks: the first task
 * @gone_code: a struct list_head of &struct sr_gone_text
 * @forgotten_until: points to the time before which other code may have gone
 * @histories: in no order, and with zeroes among them
 * @release: the kernel's, as uname(2) has it
 * @host: likewise
 * @offsets: by &enum sr_member
 */
struct sr_anchor {
	char magic[16];
	__u64 physical;
	__u32 version;
	__u32 members;
	__u64 loaded;
	__u64 booted;
	__u64 page_table;
	__u16 address_bits;
	__u16 page_shift;
	__u32 machine;
	__u64 vmcoreinfo;
	__u64 module;
	__u64 tasks;
	__u64 gone_code;
	__u64 forgotten_until;
	__u64 histories[SR_NAMES_MAX];
	char release[72];
	char host[72];
	__u32 offsets[128];
};

SR_ASSERT_SIZE(sr_anchor, 1016);

/**
 * struct sr_epoch - a stretch of a store
 * @index: where it begins
 * @time: whatever happened from then on has this tag, or a later one
 * @records: how many have this tag
 */
struct sr_epoch {
	__u64 index;
	__u64 time;
	__u64 records;
};

/**
 * struct sr_notes - what a history's events cannot be read without
 * @size: of @notes
 * @notes: each a &struct sr_note, its text, and padding to 8 bytes. Of two alike, the later counts.
 */
struct sr_notes {
	__u64 size;
	__u8 notes[];
};

/**
 * struct sr_note - comes before a note's text
 * @type: an &enum sr_note_type
 * @source: that it is about
 * @size: of the text
 */
struct sr_note {
	__u16 type;
	__u16 source;
	__u32 size;
};

/**
 * struct sr_gone_function - one of a &struct sr_gone_text
 * @start: its address
 * @length: in bytes
 * @name: where that is, from the start of the &struct sr_gone_text
 */
struct sr_gone_function {
	__u64 start;
	__u32 length;
	__u32 name;
};

/**
 * struct sr_gone_text - the functions of a module that has gone, or of its init text
 * @until: when they went
 * @size: of all this, with the names that follow
 * @count: of @functions
 * @module: its name
 * @build_id: or zeroes
 * @reserved: zero
 * @functions: in no order
 *
 * It comes after its struct list_head.
 */
struct sr_gone_text {
	__u64 until;
	__u32 size;
	__u32 count;
	char module[64];
	__u8 build_id[SR_BUILD_ID_SIZE];
	__u32 reserved;
	struct sr_gone_function functions[];
};

#endif
