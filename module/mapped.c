// SPDX-License-Identifier: GPL-2.0-only
/* The consumer of a session whose rings a program has mapped. */
#include <linux/poll.h>

#include "module/file.h"
#include "session/cpu.h"

static void sr_mapped_wake(struct sr_cpu *cpu)
{
	wake_up_interruptible_poll(&cpu->session->pollers, EPOLLIN | EPOLLRDNORM);
}

static enum sr_reader_state sr_mapped_state(const struct sr_session *session)
{
	if (atomic_read(&session->readers))
		return SR_READER_ATTACHED;
	return READ_ONCE(session->had_readers) ? SR_READER_DETACHED : SR_READER_PENDING;
}

const struct sr_consumer sr_mapped_consumer = {
	.wake = sr_mapped_wake,
	.state = sr_mapped_state,
};
