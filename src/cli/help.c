#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "read/formats.h"

#define PAGE_WIDTH 79
#define HELP_COLUMN 26

/* The cursor stands at the column `indent`. */
static void print_wrapped(const char *text, int indent)
{
    for (;;) {
        size_t size = text_line_size(text, PAGE_WIDTH - indent);
        printf("%.*s\n", (int)size, text);
        if (text[size] == '\0')
            return;
        text += size + 1;
        printf("%*s", indent, "");
    }
}

void help_print_overview(const struct command *const *commands, size_t count)
{
    puts("profview shows where a program's memory or time goes, and which line is to blame.\n\n"
         "Usage: profview COMMAND [OPTION...] PROFILE\n\nCommands:");
    for (size_t i = 0; i < count; i++)
        printf("  %-11s%s\n", commands[i]->name, commands[i]->summary);

    struct buffer formats = {0};
    buffer_puts(&formats, "A PROFILE is ");
    formats_list_titles(&formats);
    buffer_puts(&formats,
                " or a .p file. It may be compressed with gzip or zstd, and - is standard input.");
    putchar('\n');
    print_wrapped(buffer_text(&formats), 0);
    buffer_free(&formats);

    puts("\nExamples:\n  profview demo\n  profview serve -e foo.exe spacetime-1234\n"
         "  profview leaks trace.ctf\n\n"
         "`profview COMMAND --help` lists a command's options; `profview --version` gives\n"
         "the version.");
}

static void print_options(const char *heading, const struct command_option *option,
                          const struct command_option *end)
{
    if (option < end)
        printf("\n%s:\n", heading);
    for (; option < end; option++) {
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        column += printf("--%s", option->name);
        if (option->argument)
            column += printf(" %s", option->argument);
        if (column >= HELP_COLUMN - 1)
            column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");

        struct buffer help = {0};
        buffer_puts(&help, option->help);
        if (strcmp(option->name, FORMAT_OPTION) == 0) {
            buffer_putc(&help, ' ');
            formats_list_names(&help);
        }
        print_wrapped(buffer_text(&help), HELP_COLUMN);
        buffer_free(&help);
    }
}

void help_print_command(const struct command *command)
{
    struct option_list options;
    arguments_list_options(command, &options);
    const char *operands = command->operands ? command->operands : "";
    printf("Usage: profview %s [OPTION...]%s%s\n\n", command->name, *operands ? " " : "", operands);
    print_wrapped(command->description, 0);
    const struct command_option *first = options.items;
    print_options("Options", first, first + options.first_query);
    print_options("Query", first + options.first_query, first + options.end_query);
    print_options("General", first + options.end_query, first + options.count);
    puts("\nExamples:");
    for (const char *line = command->example; *line;) {
        int size = (int)strcspn(line, "\n");
        printf("  %.*s\n", size, line);
        line += size + (line[size] != '\0');
    }
}
