/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What we make in tracefs: probes, and instances to hold filters. A session pins
 * what it uses, so whatever of ours can be removed is a leftover, unless another
 * run is still setting up. That one holds a shared lock.
 */
#ifndef KERNEL_TRACEFS_OBJECTS_H
#define KERNEL_TRACEFS_OBJECTS_H

#include "abi/ioctl.h"
#include "tools/util/values.h"

#define PROBE_GROUP_PREFIX "stackring_"

/* Takes the lock. The first time, it removes leftovers. */
void tracefs_objects_begin(void);
/* The session has all that was made. */
void tracefs_objects_end(void);
/* Removes leftovers, our own among them. */
void tracefs_objects_sweep(void);

bool is_probe(const char *pattern);
/* These fill in @request, or die. */
/* @found is NULL, or the [MODULE:]FUNCTION or address that a glob has matched: if the kernel refuses that, this fails and does not die. */
bool tracefs_objects_probe(struct sr_add_event *request, const char *pattern, const char *found);
void tracefs_objects_filter(struct sr_add_event *request, const char *expression, bool for_freeze);

#endif
