// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that tells stackring who queued its work, and keeps the evidence when
 * that work goes wrong.
 *
 *	stackring start demo
 *	insmod stackring_example.ko
 *	echo 13 >/sys/module/stackring_example/parameters/request
 *	stackring snapshot demo -o - | stackring script -
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "abi/driver.h"

#define UNLUCKY 13

struct request {
	struct work_struct work;
	struct stackring_capture submitter;
	int number;
};

static struct workqueue_struct *queue;

static void example_work(struct work_struct *work)
{
	struct request *request = container_of(work, struct request, work);
	char text[32];
	int size = scnprintf(text, sizeof(text), "request %d runs", request->number);

	/* Our own stack would show only a worker thread. */
	stackring_mark_captured(NULL, text, size, &request->submitter);
	if (request->number == UNLUCKY) {
		stackring_mark(NULL, "it failed", strlen("it failed"));
		stackring_freeze(NULL);
	}
	kfree(request);
}

static int example_submit(const char *value, const struct kernel_param *param)
{
	struct request *request;
	int number;

	if (!queue || kstrtoint(value, 0, &number))
		return -EINVAL;
	request = kmalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	request->number = number;
	stackring_capture(&request->submitter);
	INIT_WORK(&request->work, example_work);
	queue_work(queue, &request->work);
	flush_workqueue(queue);
	return 0;
}

static const struct kernel_param_ops request_ops = { .set = example_submit };
module_param_cb(request, &request_ops, NULL, 0200);

static int __init example_init(void)
{
	queue = alloc_ordered_workqueue("stackring_example", 0);
	return queue ? 0 : -ENOMEM;
}

static void __exit example_exit(void)
{
	struct workqueue_struct *last = queue;

	kernel_param_lock(THIS_MODULE);
	queue = NULL;
	kernel_param_unlock(THIS_MODULE);
	destroy_workqueue(last);
}

module_init(example_init);
module_exit(example_exit);
MODULE_DESCRIPTION("An example of stackring's markers");
MODULE_LICENSE("GPL");
