// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/user/usdt.h"

struct user_arguments usdt_arguments(const struct user_target *target)
{
	struct user_arguments common = { 0 };

	vector_for_each(site, &target->sites.list) {
		struct user_arguments own;

		if (!user_target_has_site(target, site))
			continue;
		own = arguments_of_site(site->arguments);
		common = common.limit ? common : own;
		for (size_t i = 0; i < common.count; i++) {
			if (!*own.at[i].place || strcmp(own.at[i].type, common.at[i].type))
				*common.at[i].place = '\0';
		}
	}
	return common;
}

/* One that the user fetches in another way, as in $arg1:string, comes only once. */
static char *all_values(struct uprobe *uprobe, const struct user_arguments *common,
			const char *values)
{
	char *all = xstrdup("");

	for (size_t number = 1; number <= common->count; number++) {
		const char *own = strstr(values, short_text(" $arg%zu", number));

		if (!*common->at[number - 1].place)
			uprobe->left_out = reconcat(uprobe->left_out, uprobe->left_out ?: "",
						    short_text(" arg%zu", number), NULL);
		else if (!strstr(values, short_text(" arg%zu=", number)) &&
			 !(own && strtoul(own + strlen(" $arg"), NULL, 10) == number))
			all = reconcat(all, all, short_text(" $arg%zu", number), NULL);
	}
	return reconcat(all, all, values, NULL);
}

void usdt_plan(struct uprobe *uprobe, const char *pattern, const char *values)
{
	const struct user_target *target = &uprobe->target;
	struct user_arguments common = usdt_arguments(target);
	char *all = all_values(uprobe, &common, values);

	vector_for_each(site, &target->sites.list) {
		struct user_arguments own = arguments_of_site(site->arguments);

		if (user_target_has_site(target, site))
			vector_push(&uprobe->places, (struct uprobe_place) {
				.offset = site->offset,
				.semaphore = site->semaphore,
				.values = arguments_spell(&own, all, pattern),
			});
	}
	free(all);
}
