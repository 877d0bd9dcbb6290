// SPDX-License-Identifier: GPL-2.0-only
/*
 * The driver that docs/drivers.md debugs. Its parameters are its interface: write a number to
 * "rate" or "gain". With broken=1 it fails to load.
 */
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

#include "compat/compat.h"

#define CREATE_TRACE_POINTS
#include "sr_sensor_trace.h"

#define CLOCK_HZ 48000

/* It is called as it is written, and under its own name. */
#if __has_attribute(__noipa__)
#define STEP static __attribute__((__noipa__))
#else
#define STEP static noinline __used
#endif

enum { SENSOR_PROBING, SENSOR_READY, SENSOR_GONE };

static bool broken;
module_param(broken, bool, 0444);

static unsigned long sensor_gain __used = 1;
static unsigned long sensor_divider;
static struct hrtimer sensor_timer;
static DECLARE_COMPLETION(sensor_settled);

STEP int sensor_find_divider(unsigned int hz)
{
	return hz && CLOCK_HZ % hz == 0 ? CLOCK_HZ / hz : -ERANGE;
}

STEP int sensor_program_clock(unsigned int hz)
{
	int divider = sensor_find_divider(hz);

	if (divider < 0)
		return divider;
	WRITE_ONCE(sensor_divider, divider);
	return 0;
}

STEP void *sensor_find_preset(unsigned int hz)
{
	return hz == 8000 ? &sensor_divider : ERR_PTR(-ENOENT);
}

static __always_inline int sensor_apply(unsigned int hz)
{
	return sensor_program_clock(hz);
}

/* Having no preset is no failure, and so a later ENOENT from here is one of its own. */
STEP int sensor_set_rate(unsigned int hz)
{
	int err;

	if (hz == 1)
		return -ENOENT;
	if (!IS_ERR(sensor_find_preset(hz)))
		return 0;
	err = sensor_apply(hz);
	trace_sensor_state(err ?: SENSOR_READY);
	return err;
}

/* Its last call is a jump. */
STEP int sensor_reset_rate(unsigned int hz)
{
	return sensor_set_rate(hz);
}

static int sensor_store_rate(const char *text, const struct kernel_param *parameter)
{
	unsigned int hz;

	return kstrtouint(text, 0, &hz) ?: hz ? sensor_set_rate(hz) : sensor_reset_rate(hz);
}

module_param_call(rate, sensor_store_rate, NULL, NULL, 0200);

static __always_inline void sensor_write_gain(unsigned long gain)
{
	WRITE_ONCE(sensor_gain, gain);
}

/* The bug: it undoes what the user has just set. */
static enum hrtimer_restart sensor_calibrate(struct hrtimer *timer)
{
	sensor_write_gain(0);
	complete(&sensor_settled);
	return HRTIMER_NORESTART;
}

static int sensor_store_gain(const char *text, const struct kernel_param *parameter)
{
	unsigned long gain;
	int err = kstrtoul(text, 0, &gain);

	if (err)
		return err;
	sensor_write_gain(gain);
	hrtimer_start(&sensor_timer, NSEC_PER_MSEC, HRTIMER_MODE_REL_HARD);
	wait_for_completion(&sensor_settled);
	return 0;
}

module_param_call(gain, sensor_store_gain, NULL, NULL, 0200);

static int __init sensor_init(void)
{
	int err;

	trace_sensor_state(SENSOR_PROBING);
	sr_hrtimer_setup(&sensor_timer, sensor_calibrate, HRTIMER_MODE_REL_HARD);
	sensor_write_gain(1);
	err = sensor_set_rate(broken ? 44100 : 8000);
	if (!err)
		trace_sensor_state(SENSOR_READY);
	return err;
}

static void __exit sensor_exit(void)
{
	trace_sensor_state(SENSOR_GONE);
	hrtimer_cancel(&sensor_timer);
}

module_init(sensor_init);
module_exit(sensor_exit);
MODULE_DESCRIPTION("A driver with an error, a stray write and a failing init, for stackring's tests and manual");
MODULE_LICENSE("GPL");
