// SPDX-License-Identifier: GPL-2.0
/*
 * Unlike getopt_long(), this takes no abbreviations. They would turn options of
 * perf that we lack into others of ours, such as --time into --time-quantum.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/text.h"

#define HELP_INDENT	25
#define HELP_WIDTH	79

struct parser {
	const struct usage *usage;
	const struct cli_option *options;
	char **incomplete;	/* the last word, if it is to be completed */
};

static const struct cli_option help_option = { .form = "-h, --help", .help = "show this help" };

static char **operands;
char **option_unread;

void option_flag(void *to, const char *argument)
{
	*(bool *)to = true;
}

void option_text(void *to, const char *argument)
{
	*(const char **)to = argument;
}

/* The length of an option's spellings, without its argument. */
static int spellings_length(const struct cli_option *option)
{
	const char *last = strrchr(option->form, ' ');

	return last && last[1] != '-' ? last - option->form : (int)strlen(option->form);
}

static bool has_argument(const struct cli_option *option)
{
	return option->form[spellings_length(option)];
}

static bool is_spelled(const struct cli_option *option, const char *name)
{
	char *rest = strndupa(option->form, spellings_length(option));

	while (rest)
		if (!strcmp(strsep(&rest, ", "), name))
			return true;
	return false;
}

static void print_option(const struct cli_option *option)
{
	int column = printf("%*s%s", option->form[1] == '-' ? 6 : 2, "", option->form);

	for (const char *word = option->help; *word; word += strspn(word, " ")) {
		int length = strcspn(word, " ");

		if (word == option->help ? column >= HELP_INDENT - 1 : column + length >= HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "",
				 length, word);
		word += length;
	}
	putchar('\n');
}

static _Noreturn void finish(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	exit(EXIT_SUCCESS);
}

static _Noreturn void show_help(const struct parser *parser)
{
	printf("%s\n", parser->usage->before);
	for (const struct cli_option *option = parser->options; option->form; option++)
		print_option(option);
	print_option(&help_option);
	printf("\n%s", parser->usage->after);
	finish();
}

static _Noreturn void offer(const char *choices)
{
	puts(choices ?: "");
	finish();
}

static _Noreturn void offer_options(const struct parser *parser)
{
	for (const struct cli_option *option = parser->options; option->form; option++)
		printf("%.*s, ", spellings_length(option), option->form);
	offer(help_option.form);
}

static const struct cli_option *find(const struct parser *parser, const char *name)
{
	for (const struct cli_option *option = parser->options; option->form; option++)
		if (is_spelled(option, name))
			return option;
	if (is_spelled(&help_option, name))
		return &help_option;
	usage_error("unrecognized option '%s'", text_safe(name));
}

/* @argument is what stood in the same word as @name, or NULL. */
static void take(const struct parser *parser, const struct cli_option *option, const char *name,
		 const char *argument)
{
	if (argument && !has_argument(option))
		usage_error("option '%s' takes no argument", name);
	if (!argument && has_argument(option)) {
		argument = *option_unread++;
		if (!argument)
			usage_error("option '%s' requires an argument", name);
	}

	if (parser->incomplete) {
		if (option_unread > parser->incomplete)
			offer(option->choices);
	} else if (option == &help_option) {
		show_help(parser);
	} else if (option->take) {
		option->take(option->to, argument);
	}
}

static void take_long(const struct parser *parser, const char *word)
{
	const char *equals = strchrnul(word, '=');
	const char *name = strndupa(word, equals - word);

	take(parser, find(parser, name), name, *equals ? equals + 1 : NULL);
}

/* Such as "aAI100", which stands for -a -A -I 100. */
static void take_letters(const struct parser *parser, const char *letters)
{
	bool more = true;

	while (more) {
		const char name[] = { '-', *letters++, '\0' };
		const struct cli_option *option = find(parser, name);

		more = *letters && !has_argument(option);
		take(parser, option, name, *letters && !more ? letters : NULL);
	}
}

static void take_words(const struct parser *parser)
{
	bool runs_program = !strcmp(parser->usage->operands ?: "", CHOOSE_PROGRAM);
	bool options_ended = false;
	int nr = 0;

	while (*option_unread) {
		bool is_incomplete = option_unread == parser->incomplete;
		char *word = *option_unread++;

		if (is_incomplete && (options_ended || *word != '-'))
			offer(runs_program && nr ? CHOOSE_FILE : parser->usage->operands);
		if (is_incomplete && !strchr(word, '='))
			offer_options(parser);

		if (options_ended || *word != '-' || !word[1]) {
			operands[nr++] = word;
			options_ended |= runs_program;
		} else if (!strcmp(word, "--")) {
			options_ended = true;
		} else if (word[1] == '-') {
			take_long(parser, word);
		} else {
			take_letters(parser, word + 1);
		}
	}
	operands[nr] = NULL;
}

char **options_parse(const struct usage *usage, const struct cli_option *options, char **argv)
{
	struct parser parser = { .usage = usage, .options = options };
	int argc = 0;

	while (argv[argc])
		argc++;
	if (argc > 2 && !strcmp(argv[1], "--complete"))
		parser.incomplete = &argv[argc - 1];
	option_unread = &argv[parser.incomplete ? 2 : 1];

	operands = xreallocarray(operands, argc, sizeof(*operands));
	take_words(&parser);
	if (*operands && !usage->operands)
		usage_error("unexpected argument '%s'", text_safe(*operands));
	return operands;
}
