/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's sources, with what tracefs says of their fields. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "tools/lib/stackring.h"
#include "tools/trace/model.h"

struct source {
	char *name;
	char *layout;
	char *strings;
	VECTOR(uint32_t) pointers;	/* offsets of the fields that may need a symbol */
	model_id format;
};

struct sources {
	VECTOR(struct source) numbered;
	struct source marker;
};

void sources_load(struct sources *sources, struct stackring *session);
/* Returns NULL for a number that the session never gave out. */
struct source *sources_find(struct sources *sources, uint32_t number);
model_id source_format(struct source *source, struct model *model);
void sources_free(struct sources *sources);

#endif
