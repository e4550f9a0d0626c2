/* The command line and the output file of a generator. */
#include "generator.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool set_option(const char *argument, const struct generator_option *options)
{
    const char *equals = strchr(argument, '=');
    if (strncmp(argument, "--", 2) != 0 || !equals || !isdigit((unsigned char)equals[1]))
        return false;
    const char *name = argument + 2;
    size_t size = (size_t)(equals - name);
    for (; options->name; options++) {
        if (strlen(options->name) == size && memcmp(options->name, name, size) == 0) {
            char *end;
            *options->value = strtoull(equals + 1, &end, 10);
            return *end == '\0';
        }
    }
    return false;
}

FILE *generator_open(int argc, char **argv, const struct generator_option *options)
{
    bool ok = argc > 1 && argv[argc - 1][0] != '-';
    for (int i = 1; ok && i < argc - 1; i++)
        ok = set_option(argv[i], options);
    if (!ok) {
        fprintf(stderr, "usage: %s", argv[0]);
        for (; options->name; options++)
            fprintf(stderr, " [--%s=%" PRIu64 "]", options->name, *options->value);
        fputs(" OUT\n", stderr);
        return NULL;
    }
    FILE *out = fopen(argv[argc - 1], "wb");
    if (!out)
        perror(argv[argc - 1]);
    return out;
}

bool generator_close(FILE *out)
{
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return true;
    perror("cannot write the profile");
    return false;
}
