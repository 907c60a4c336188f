// SPDX-License-Identifier: GPL-2.0
/* The set of images, and the places in each. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/image.h"

struct image *images_get(struct images *images, enum image_kind kind, const char *path,
			 struct build_id build_id)
{
	struct {
		const char *path;
		struct build_id build_id;
		uint8_t kind;
	} __attribute__((__packed__)) key = {
		table_intern(&images->strings, path), build_id, kind
	};
	struct image *image = table_get(&images->all, &key, sizeof(key), sizeof(*image));

	if (!image->images) {
		image->images = images;
		image->kind = kind;
		image->path = key.path;
		image->name = basename(key.path);
		image->build_id = build_id;
	}
	return image;
}

static void load(struct image *image)
{
	image->loaded = true;
	if (image->kind == IMAGE_KERNEL || image->kind == IMAGE_MODULE)
		image_read_kallsyms(image);
	if (image->kind == IMAGE_FILE || image->kind == IMAGE_VDSO)
		image_open_file(image);
	if (image->elf)
		image_read_symbols(image);
	image_sort_symbols(image);
}

struct place *image_place(struct image *image, uint64_t offset)
{
	struct place *place = table_get(&image->places, &offset, sizeof(offset), sizeof(*place));

	if (place->image)
		return place;
	if (!image->loaded)
		load(image);
	place->image = image;
	place->address = image_address(image, offset);
	place->symbol = image_symbol(image, place->address);
	return place;
}

static Dwarf_Line *find_line(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);

	/* That lookup needs .debug_aranges, which clang leaves out. */
	if (!unit || dwarf_haspc(unit, address - bias) <= 0) {
		unit = NULL;
		do
			unit = dwfl_module_nextcu(module, unit, &bias);
		while (unit && dwarf_haspc(unit, address - bias) <= 0);
	}
	return unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
}

const char *place_line(struct place *place)
{
	struct image *image = place->image;
	char text[PATH_MAX + 16];
	const char *path;
	Dwarf_Line *line;
	int number;

	if (place->line)
		return place->line;
	place->line = place->symbol->name;
	line = image->elf ? find_line(image->module, place->address) : NULL;
	path = dwarf_linesrc(line, NULL, NULL);
	if (path && !dwarf_lineno(line, &number)) {
		snprintf(text, sizeof(text), "%s:%d", path, number);
		place->line = table_intern(&image->images->strings, text);
	}
	return place->line;
}

static void free_image(struct image *image)
{
	for (size_t i = 0; i < image->ranges.nr; i++)
		free(((struct symbol *)image->ranges.values[i])->name);
	for (size_t i = 0; i < image->nr_symbols; i++)
		free(image->symbols[i].name);
	table_free(&image->places);
	table_free(&image->ranges);
	free(image->symbols);
	free(image->starts);
	free(image->segments);
	dwfl_end(image->dwfl);
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->all.nr; i++)
		free_image(images->all.values[i]);
	table_free(&images->all);
	table_free(&images->strings);
	free(images->kernel_symbols);
}
