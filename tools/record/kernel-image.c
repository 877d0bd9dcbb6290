// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

#include "tools/record/kernel-image.h"
#include "tools/trace/fields.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* ADDRESS TYPE NAME, and then a tab and [MODULE] for one that is a module's. */
static const char *kallsyms(void)
{
	static char *all;

	all = all ?: read_text(NULL, "/proc/kallsyms");
	return all;
}

bool kallsyms_find(const char *name, struct kallsym *found)
{
	const char *all = kallsyms();
	size_t length = strlen(name);

	for (const char *at = all; all && length && (at = strstr(at + 1, name));) {
		if (at - all < 19 || at[-1] != ' ' || (at[length] != '\n' && at[length] != '\t'))
			continue;
		*found = (struct kallsym) { strtoull(at - 19, NULL, 16) };
		if (at[length] == '\t')
			snprintf(found->module, sizeof(found->module), "%.*s", (int)strcspn(at + length + 2, "]"), at + length + 2);
		return true;
	}
	return false;
}

/* Padding, and the part of a function that was moved away, have symbols too. */
static bool is_function(const char *line, const char *name)
{
	return strchr("tTwW", line[17]) && strncmp(name, "__pfx_", 6) && strncmp(name, "__cfi_", 6) && !strstr(name, ".cold") &&
	       *name != '$';
}

void kallsyms_functions(struct list *found, const char *module, const char *glob)
{
	for (const char *line = kallsyms(), *end; line && (end = strchr(line, '\n')); line = end + 1) {
		size_t length = end - line > 19 ? strcspn(line + 19, "\t\n") : 0;
		const char *owner = line + 19 + length;
		char name[512], its_module[64] = "";

		if (!length || length >= sizeof(name) || (module && *owner != '\t'))
			continue;
		*(char *)mempcpy(name, line + 19, length) = '\0';
		if (fnmatch(glob, name, 0) || !is_function(line, name))
			continue;
		if (*owner == '\t')
			snprintf(its_module, sizeof(its_module), "%.*s", (int)strcspn(owner + 2, "]"), owner + 2);
		if (module ? !strcmp(module, its_module) : strcmp(its_module, "bpf") && strncmp(its_module, "__builtin", 9))
			vector_push(&found->items, concat(its_module, *its_module ? ":" : "", name, NULL));
	}
}

static int core_fd;

static Elf *kernel_core(void)
{
	static Elf *core;

	if (!core_fd) {
		core_fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
		elf_version(EV_CURRENT);
		core = core_fd < 0 ? NULL : elf_begin(core_fd, ELF_C_READ, NULL);
	}
	return core;
}

/* Of the segments that have a physical address, the kernel's image lies above those of the direct map. */
uint64_t kernel_direct_map(void)
{
	GElf_Phdr segment, lowest = { 0 };

	for (int i = 0; gelf_getphdr(kernel_core(), i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_paddr != UINT64_MAX && (!lowest.p_vaddr || segment.p_vaddr < lowest.p_vaddr))
			lowest = segment;
	}
	return lowest.p_vaddr - lowest.p_paddr;
}

size_t kernel_read(uint64_t address, void *to, size_t size)
{
	Elf *core = kernel_core();
	GElf_Phdr segment;
	ssize_t got;

	for (int i = 0; gelf_getphdr(core, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz)
			continue;
		got = pread(core_fd, to, size, address - segment.p_vaddr + segment.p_offset);
		return got > 0 ? got : 0;
	}
	return 0;
}

/* The kernel's enumerators, by the hash of their names. One that two enums disagree on is left out. */
static void index_enums(struct map *values)
{
	struct btf *btf = access("/sys/kernel/btf/vmlinux", R_OK) ? NULL : btf__parse_raw("/sys/kernel/btf/vmlinux");

	for (uint32_t id = 1; btf && id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++) {
			const char *name = btf__name_by_offset(btf, btf_enum(type)[i].name_off);
			uint64_t *known = map_at(values, hash_bytes(name, strlen(name), 0));
			uint64_t value = 1ULL << 32 | (uint32_t)btf_enum(type)[i].val;

			*known = !*known || *known == value ? value : 1;
		}
	}
	btf__free(btf);
}

static const char *value_of(const char *name, size_t length)
{
	static struct map enums;
	static bool indexed;
	struct kallsym variable;
	uint64_t value;

	if (length == strlen("vmemmap_base") && !strncmp(name, "vmemmap_base", length))
		return kallsyms_find("vmemmap_base", &variable) &&
		       kernel_read(variable.address, &value, sizeof(value)) == sizeof(value) ?
		       short_text("%#" PRIx64, value) : NULL;
	if (!isupper((unsigned char)name[strspn(name, "_")]) || !strncmp(name, "REC", length))
		return NULL;
	if (!indexed)
		index_enums(&enums);
	indexed = true;
	value = map_get(&enums, hash_bytes(name, length, 0));
	return value >> 32 ? short_text("(%d)", (int32_t)value) : NULL;
}

char *kernel_resolve_names(char *layout)
{
	const char *at = layout_print_fmt(layout);
	size_t size, length;
	char *resolved;
	FILE *out = open_memstream(&resolved, &size);

	if (!out)
		xmalloc_failed(0);
	fwrite(layout, 1, at - layout, out);
	for (; *at; at += length) {
		const char *value = NULL;

		length = strspn(at, LETTERS) ?: 1;
		if (*at == '"' || *at == '\'') {
			while (at[length] && at[length] != *at)
				length += 1 + (at[length] == '\\' && at[length + 1]);
			length += !!at[length];
		} else if (at[-1] != '>' && at[-1] != '.' && at[length] != '(' && strchr(LETTERS, *at)) {
			value = value_of(at, length);
		}
		fwrite(value ?: at, 1, value ? strlen(value) : length, out);
	}
	fclose(out);
	free(layout);
	return resolved;
}
