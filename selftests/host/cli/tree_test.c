// SPDX-License-Identifier: GPL-2.0
/* The call tree's nodes and rows, for stacks whose frames are each a letter. */
#include <kselftest_harness.h>

#include "profile/tree.h"

FIXTURE(tree) {
	struct stream_event event;
	struct source source;
	struct profile profile;
	struct keys keys;
	struct tree tree;
};

static void keep_source(struct source *source __attribute__((__unused__)))
{
}

FIXTURE_SETUP(tree)
{
	self->source = (struct source){
		.stream = { .arch = "", .hostname = "", .events = &self->event, .nr_events = 1 },
		.close = keep_source,
	};
	profile_start(&self->profile, &self->source);
	/* The frames lie in a kernel that needs no file. */
	self->profile.images.kernel = self->profile.unknown;
	option_keys(&self->keys, "addr,tid");
	self->tree = (struct tree){
		.profile = &self->profile,
		.event = &self->event,
		.keys = &self->keys,
		.with_callers = true,
	};
}

FIXTURE_TEARDOWN(tree)
{
	tree_free(&self->tree);
	EXPECT_EQ(EXIT_FAILURE, profile_close(&self->profile));
}

/* @frames starts with the outermost. A return address follows its call. */
static void add(struct tree *tree, int32_t tid, const char *frames, uint64_t weight)
{
	size_t nr = strlen(frames);
	uint64_t chain[16];

	for (size_t i = 0; i < nr; i++)
		chain[i] = frames[nr - 1 - i] + !!i;
	tree_add(tree, &(struct sample){
		.stamp.tid = tid,
		.event = tree->event,
		.misc = PERF_RECORD_MISC_KERNEL,
		.ip = chain[0],
		.weight = weight,
		.kernel = { chain, nr },
	});
}

static char *describe_frames(char *end, const struct node *node)
{
	if (node_caller(node))
		end = describe_frames(end, node_caller(node));
	*end = node_values(node)->place->address;
	return end + 1;
}

/* Each node as FRAMES:SELF/TOTAL. */
static const char *describe(const struct nodes *nodes)
{
	static char text[256];
	char *end = text;

	for (size_t i = 0; i < nodes->nr; i++) {
		end = describe_frames(end, nodes->list[i]);
		end += sprintf(end, ":%d/%d ", (int)nodes->list[i]->self.weight,
			       (int)nodes->list[i]->total.weight);
	}
	return text;
}

#define EXPECT_NODES(expected, nodes) do {	\
	const char *found = describe(nodes);	\
						\
	EXPECT_STREQ(expected, found);		\
} while (0)

TEST_F(tree, a_row_adds_up_a_frame_under_all_its_callers)
{
	add(&self->tree, 1, "mac", 1);
	add(&self->tree, 1, "mbc", 10);
	add(&self->tree, 1, "ma", 100);
	add(&self->tree, 1, "mac", 1000);
	tree_finish(&self->tree);

	EXPECT_NODES("mac:1001/1001 ma:100/1101 mbc:10/10 ", &self->tree.leaves);
	EXPECT_NODES("c:1011/1011 a:100/1101 m:0/1111 b:0/10 ", &self->tree.rows);
	EXPECT_EQ(self->tree.leaves.list[1], node_caller(self->tree.leaves.list[0]));
	EXPECT_EQ(4, node_caller(self->tree.leaves.list[1])->total.samples);
}

TEST_F(tree, recursion_counts_once_in_a_total)
{
	add(&self->tree, 1, "mfff", 1);
	add(&self->tree, 1, "mfgfg", 10);
	add(&self->tree, 1, "mf", 100);
	tree_finish(&self->tree);

	EXPECT_NODES("mf:100/111 mfgfg:10/10 mfff:1/1 ", &self->tree.leaves);
	EXPECT_NODES("f:101/111 g:10/10 m:0/111 ", &self->tree.rows);
	EXPECT_EQ(3, self->tree.rows.list[0]->total.samples);
}

TEST_F(tree, a_key_of_the_sample_parts_whole_stacks)
{
	add(&self->tree, 1, "ma", 1);
	add(&self->tree, 2, "ma", 10);
	tree_finish(&self->tree);

	EXPECT_NODES("a:10/10 a:1/1 m:0/1 m:0/10 ", &self->tree.rows);
}

TEST_F(tree, without_callers_it_has_one_level)
{
	self->tree.with_callers = false;
	add(&self->tree, 1, "mac", 1);
	add(&self->tree, 1, "mbc", 10);
	tree_finish(&self->tree);

	EXPECT_NODES("c:11/11 ", &self->tree.leaves);
	EXPECT_NODES("c:11/11 ", &self->tree.rows);
}

TEST_HARNESS_MAIN
