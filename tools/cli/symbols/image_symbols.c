// SPDX-License-Identifier: GPL-2.0
/* From an address to a name. libdwfl's own lookup is linear, so its symbols are sorted here. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/demangle.h"
#include "symbols/image.h"
#include "util/alloc.h"
#include "util/search.h"

static void add_symbol(struct image *image, const char *name, uint64_t start, uint64_t size,
		       bool thumb)
{
	struct symbol symbol = { start, start + size, name, .thumb = thumb };

	array_append(image->symbols, image->nr_symbols, symbol);
}

static bool names_code(const char *name, const GElf_Sym *symbol, Elf *elf, GElf_Word section)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr header;

	if (!name || !*name || section == SHN_UNDEF)
		return false;
	if (type != STT_NOTYPE)
		return type == STT_FUNC || type == STT_GNU_IFUNC;
	/* A label in assembly, but not one of those that mark ARM, Thumb and data. */
	return name[0] != '$' && gelf_getshdr(elf_getscn(elf, section), &header) &&
	       header.sh_flags & SHF_EXECINSTR;
}

static void add_linkage_table(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return;
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(image->elf, names, header.sh_name);

		if (name && (!strncmp(name, ".plt", 4) || !strcmp(name, ".iplt")))
			add_symbol(image, name, header.sh_addr, header.sh_size, false);
	}
}

void image_read_symbols(struct image *image)
{
	int nr = dwfl_module_getsymtab(image->module);

	for (int i = 0; i < nr; i++) {
		GElf_Word section;
		GElf_Addr start;
		const char *name;
		GElf_Sym symbol;
		bool thumb;
		Elf *elf;

		name = dwfl_module_getsym_info(image->module, i, &symbol, &start, &section, &elf,
					       NULL);
		if (!names_code(name, &symbol, elf, section))
			continue;
		thumb = image->machine == EM_ARM && symbol.st_value & 1;
		add_symbol(image, name, start & ~(uint64_t)thumb, symbol.st_size, thumb);
	}
	add_linkage_table(image);
}

/* Of several names for one address, the largest and then the plainest comes first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_keys(&a->start, &b->start) ?: compare_keys(&b->end, &a->end) ?:
	       (int)(strspn(a->raw_name, "_") - strspn(b->raw_name, "_")) ?:
	       (int)(strcspn(a->raw_name, "@") - strcspn(b->raw_name, "@")) ?:
	       strcmp(a->raw_name, b->raw_name);
}

/* Drops aliases, and labels within a function. */
void image_sort_symbols(struct image *image)
{
	struct symbol *kept = image->symbols;

	if (!image->nr_symbols)
		return;
	qsort(image->symbols, image->nr_symbols, sizeof(*kept), compare_symbols);
	for (size_t i = 1; i < image->nr_symbols; i++) {
		const struct symbol *next = &image->symbols[i];

		if (next->start > kept->start &&
		    (next->start >= kept->end || next->end > kept->end))
			*++kept = *next;
	}
	image->nr_symbols = kept - image->symbols + 1;
}

static const struct symbol *name_function(struct symbol *symbol)
{
	char *unversioned;

	if (symbol->name)
		return symbol;
	unversioned = xasprintf("%.*s", (int)strcspn(symbol->raw_name, "@"), symbol->raw_name);
	symbol->name = xasprintf("%s", demangle(unversioned));
	free(unversioned);
	return symbol;
}

static const struct symbol *name_range(struct image *image, struct symbol range)
{
	struct symbol *symbol = table_get(&image->ranges, &range.start, sizeof(range.start),
					  sizeof(range));

	if (symbol->name)
		return symbol;
	*symbol = range;
	symbol->name = xasprintf("%s+0x%" PRIx64 "-0x%" PRIx64, image->name, range.start,
				 range.end - 1);
	return symbol;
}

static uint64_t symbol_start(const void *symbols, size_t index)
{
	return ((const struct symbol *)symbols)[index].start;
}

const struct symbol *image_symbol(struct image *image, uint64_t address)
{
	static const struct symbol unknown = { .name = "[unknown]" };
	size_t above = search_above(image->symbols, image->nr_symbols, address, symbol_start);
	struct symbol *below = above ? &image->symbols[above - 1] : NULL;
	struct symbol range;

	if (image->kind == IMAGE_UNKNOWN || (image->kind == IMAGE_KERNEL && !address))
		return &unknown;
	if (below && address < below->end)
		return name_function(below);

	range = image_range(image, address);
	/* A symbol without a size reaches only as far as the next function, named or not. */
	if (below && below->end == below->start && range.start <= below->start)
		return name_function(below);
	if (below)
		range.start = MAX(range.start, below->end);
	if (above < image->nr_symbols)
		range.end = MIN(range.end, image->symbols[above].start);
	return name_range(image, range);
}
