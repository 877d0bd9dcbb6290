// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbols/sdt.h"

#define NOTE_OWNER	"stapsdt"
#define NOTE_TYPE	3

static const char *take_text(struct cursor *note)
{
	const uint8_t *end = memchr(note->at, 0, cursor_left(note));

	return end ? (const char *)cursor_take(note, end + 1 - note->at).at : NULL;
}

static bool find_data(Elf *elf, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		*offset = address - segment.p_vaddr + segment.p_offset;
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return true;
	}
	return false;
}

/* A note has the address that .stapsdt.base had when it was made, in case the file has moved. */
static bool read_site(const struct symtab *file, struct cursor note, struct sdt_site *site)
{
	size_t width = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
	uint64_t address = cursor_fixed(&note, width), base = cursor_fixed(&note, width);
	uint64_t semaphore = cursor_fixed(&note, width);
	GElf_Shdr now;
	uint64_t moved = find_section(file->elf, ".stapsdt.base", &now) ? now.sh_addr - base : 0;

	site->provider = take_text(&note);
	site->name = take_text(&note);
	site->arguments = take_text(&note);
	site->semaphore = 0;
	return site->arguments && symtab_offset(file, address + moved, &site->offset) &&
	       (!semaphore || find_data(file->elf, semaphore + moved, &site->semaphore));
}

struct sdt_sites sdt_read(const struct symtab *file)
{
	struct sdt_sites sites = { 0 };
	size_t owner, body;
	GElf_Shdr section;
	Elf_Data *data = elf_getdata(find_section(file->elf, ".note.stapsdt", &section), NULL);
	GElf_Nhdr head;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &head, &owner, &body));) {
		const uint8_t *bytes = data->d_buf;
		struct sdt_site site;

		if (head.n_type == NOTE_TYPE && head.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) &&
		    read_site(file, (struct cursor) { bytes + body, bytes + body + head.n_descsz },
			      &site))
			vector_push(&sites.list, site);
	}
	return sites;
}
