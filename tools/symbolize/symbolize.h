/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Naming, as a step of its own. Recording turns an address into an object and an offset in it.
 * This step adds the function. It needs only the file, and nothing of the process that ran it.
 */
#ifndef SYMBOLIZE_SYMBOLIZE_H
#define SYMBOLIZE_SYMBOLIZE_H

#include "tools/symbolize/binary.h"
#include "tools/trace/model.h"

/* Describes @binary in @model, by its path, its build id and the place of its code. */
model_id symbolize_object(struct model *model, const struct binary *binary);
/*
 * Returns @frame, which has an object and an address in @binary, with its function if that is
 * known. Unless @exact, the address is a return address and belongs to the call before it.
 */
model_id symbolize(struct model *model, struct binary *binary, struct frame frame, bool exact);

#endif
