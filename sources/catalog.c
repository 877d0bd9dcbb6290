// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel exports no list of its events, so this reads the folders of tracefs, on a mount of its
 * own.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/glob.h>
#include <linux/mount.h>
#include <linux/slab.h>

#include "sources/sources.h"

struct sr_folder {
	struct list_head node;
	char name[];
};

struct sr_listing {
	struct dir_context context;
	struct list_head folders;
	const char *glob;
	int err;
};

/* It runs under tracefs's locks, and so only takes note. */
static bool sr_listing_add(struct dir_context *context, const char *name, int length, loff_t offset,
			   u64 inode, unsigned int type)
{
	struct sr_listing *listing = container_of(context, struct sr_listing, context);
	struct sr_folder *folder;

	if (type != DT_DIR || *name == '.')
		return true;
	folder = kzalloc(struct_size(folder, name, length + 1), GFP_KERNEL);
	if (!folder) {
		listing->err = -ENOMEM;
		return false;
	}
	memcpy(folder->name, name, length);
	if (glob_match(listing->glob, folder->name))
		list_add_tail(&folder->node, &listing->folders);
	else
		kfree(folder);
	return true;
}

/*
 * Visits the events of @system that match @names or, if that is NULL, those of every one that
 * matches @systems.
 */
static int sr_catalog_walk(const struct path *root, const char *system, const char *systems,
			   const char *names, sr_catalog_fn *visit, void *argument)
{
	struct sr_listing listing = {
		.context = { .actor = sr_listing_add },
		.folders = LIST_HEAD_INIT(listing.folders),
		.glob = system ? names : systems,
	};
	char *path = kasprintf(GFP_KERNEL, "events/%s", system ?: "");
	struct file *file = path ? file_open_root(root, path, O_RDONLY | O_DIRECTORY, 0) :
			    ERR_PTR(-ENOMEM);
	struct sr_folder *folder, *next;
	int err;

	kfree(path);
	/* A module may just have taken its events away. */
	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? 0 : PTR_ERR(file);
	/* tracefs may give 1 for success, and EINVAL for a folder that has gone since. */
	err = iterate_dir(file, &listing.context);
	err = err < 0 && !(system && (err == -EINVAL || err == -ENOENT)) ? err : listing.err;
	fput(file);
	list_for_each_entry_safe(folder, next, &listing.folders, node) {
		if (!err)
			err = system ? visit(system, folder->name, argument) :
			      sr_catalog_walk(root, folder->name, systems, names, visit, argument);
		kfree(folder);
	}
	return err;
}

/* Calls @visit for each event that the two globs match, until that fails. */
int sr_catalog_for_each(const char *systems, const char *names, sr_catalog_fn *visit,
			void *argument)
{
	/* It is never a module, so there is no reference to give back. */
	struct file_system_type *type = get_fs_type("tracefs");
	struct vfsmount *mount = type ? vfs_kern_mount(type, SB_KERNMOUNT, type->name, NULL) :
				 ERR_PTR(-ENODEV);
	int err;

	if (IS_ERR(mount))
		return PTR_ERR(mount);
	err = sr_catalog_walk(&(struct path) { .mnt = mount, .dentry = mount->mnt_root }, NULL,
			      systems, names, visit, argument);
	mntput(mount);
	return err;
}
