// SPDX-License-Identifier: GPL-2.0
/* Without a build id, only the checksum in a debug link shows a debug file to be the right one. */
#include <kselftest_harness.h>

#include "symbols/image.h"

FIXTURE(stripped) {
	char folder[32];
	struct images images;
};

static int shell(const char *folder, const char *commands)
{
	char line[512];

	snprintf(line, sizeof(line), "cd %s && %s", folder, commands);
	return system(line);
}

/* The debug file is padded, so that it is read in several pieces. */
FIXTURE_SETUP(stripped)
{
	ASSERT_NE(NULL, mkdtemp(strcpy(self->folder, "/tmp/debug_link.XXXXXX")));
	self->images = (struct images){ .symfs = self->folder, .hostname = "" };
	ASSERT_EQ(0, shell(self->folder,
			   "echo 'void hidden(void) { for (;;); }' | cc -x c - -o program -g "
			   "-static -nostdlib -Wl,-e,hidden,--build-id=none && "
			   "objcopy --only-keep-debug program names && seq 9999 >>names && "
			   "objcopy --strip-all --add-gnu-debuglink=names program"));
}

FIXTURE_TEARDOWN(stripped)
{
	images_free(&self->images);
	EXPECT_EQ(0, shell(self->folder, "rm -r \"$PWD\""));
}

static const char *name_of_entry(struct images *images)
{
	struct image *image = images_get(images, IMAGE_FILE, "/program", (struct build_id){});

	/* The first use reads it. */
	image_place(image, 0);
	return image_symbol(image, image->entry)->raw_name ?: "none";
}

TEST_F(stripped, the_linked_file_gives_names)
{
	EXPECT_STREQ("hidden", name_of_entry(&self->images));
}

TEST_F(stripped, one_more_byte_makes_it_another_file)
{
	ASSERT_EQ(0, shell(self->folder, "echo >>names"));
	EXPECT_STREQ("none", name_of_entry(&self->images));
}

TEST_HARNESS_MAIN
