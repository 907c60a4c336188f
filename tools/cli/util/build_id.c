// SPDX-License-Identifier: GPL-2.0
/* Build ids, from ELF files and from the running kernel. */
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "util/build_id.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, BUILD_ID_BYTES) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id build_id_of_elf(Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return size > 0 ? build_id_from(bytes, size) : (struct build_id){};
}

/* sysfs has bare notes, which libelf cannot read. Their layout is the same for 32 and 64 bits. */
static struct build_id find_in_notes(FILE *notes)
{
	uint8_t body[256];
	Elf32_Nhdr note;

	while (fread(&note, sizeof(note), 1, notes)) {
		uint64_t size = roundup((uint64_t)note.n_namesz, 4) +
				roundup((uint64_t)note.n_descsz, 4);

		if (size > sizeof(body) || fread(body, 1, size, notes) != size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, note.n_namesz))
			return build_id_from(body + note.n_namesz, note.n_descsz);
	}
	return (struct build_id){};
}

struct build_id build_id_of_kernel(const char *module)
{
	char path[PATH_MAX] = "/sys/kernel/notes";
	struct build_id id = {};
	FILE *notes;

	if (module)
		snprintf(path, sizeof(path), "/sys/module/%.*s/notes/.note.gnu.build-id",
			 (int)strlen(module) - 2, module + 1);
	notes = fopen(path, "re");
	if (notes) {
		id = find_in_notes(notes);
		fclose(notes);
	}
	return id;
}

/* The sizes may differ, as an old perf gives every id the largest. */
bool build_id_matches(struct build_id a, struct build_id b)
{
	return a.size && b.size && !memcmp(a.bytes, b.bytes, sizeof(a.bytes));
}
