/* A project is looked for at and above a few starting folders: the source directories, the folder
 * of the profiled executable, and the working directory. Being there is not enough. It must build
 * some of the files that the profile names, into the modules that the profile says. */
#include "session/project.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lang/dune.h"
#include "lang/known.h"
#include "query/pattern.h"
#include "session/session.h"

/* ---- Folders ---- */

/* Takes the last part off an absolute path. False if that would leave nothing. */
static bool go_up(char *folder)
{
    char *slash = strrchr(folder, '/');
    if (slash == folder)
        return false;
    *slash = '\0';
    return true;
}

static bool is_top_of_repository(const char *folder)
{
    char path[PATH_MAX + sizeof "/.git"];
    snprintf(path, sizeof path, "%s/.git", folder);
    return access(path, F_OK) == 0;
}

static bool add_folder(struct project *project, text_list *list, const char *folder,
                       struct error *err)
{
    const char *kept = names_text(&project->texts, names_add_text(&project->texts, folder, err));
    if (!kept)
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == kept)
            return true;
    if (!array_push(list, kept))
        return error_memory(err);
    return true;
}

/* A folder that does not exist is left out. */
static bool add_real_folder(struct project *project, text_list *list, const char *folder,
                            struct error *err)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return true;
    return add_folder(project, list, real, err);
}

/* "/srv/app" for "/srv/app/_build/default/bin/main.exe", which need not exist any more. */
static bool add_executables_folder(struct project *project, text_list *list, const char *executable,
                                   struct error *err)
{
    const char *end = strstr(executable, "/_build/");
    if (!end)
        end = strrchr(executable, '/');
    if (!end || end - executable >= PATH_MAX)
        return true;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(end - executable), executable);
    return add_real_folder(project, list, folder, err);
}

/* Where to look when no source directory is in a project. The first wins a tie. */
static bool list_other_starts(struct project *project, const struct session_options *options,
                              const struct profile *profile, text_list *starts, struct error *err)
{
    if (!add_real_folder(project, starts, ".", err))
        return false;
    for (size_t i = 0; i < options->main.executables.count; i++)
        if (!add_executables_folder(project, starts, options->main.executables.items[i], err))
            return false;
    const char *executable = profile_property(profile, "executable");
    if (executable)
        return add_executables_folder(project, starts, executable, err);
    return true;
}

/* ---- The settings ---- */

static bool find_settings(struct project *project, const text_list *starts,
                          const struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < starts->count && !project->settings.path; i++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s", starts->items[i]);
        do {
            if (!settings_read(&project->settings, folder, profile, err))
                return false;
        } while (!project->settings.path && !is_top_of_repository(folder) && go_up(folder));
    }
    return true;
}

static bool add_rules(struct project *project, const char *const *patterns, size_t count,
                      bool is_mine, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!array_push(&project->user_code.rules, (struct code_rule){patterns[i], is_mine}))
            return error_memory(err);
    return true;
}

static bool check_patterns(struct path_list patterns, const struct profile *profile,
                           struct error *err)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (!pattern_check(patterns.items[i], profile, err))
            return false;
    return true;
}

/* The options overrule the file, and in each of them `mine` overrules `library`. */
static bool gather_rules(struct project *project, const struct session_options *options,
                         const struct profile *profile, struct error *err)
{
    if (!check_patterns(options->library, profile, err) ||
        !check_patterns(options->mine, profile, err))
        return false;
    const struct settings *settings = &project->settings;
    if (!add_rules(project, settings->library.items, settings->library.count, false, err))
        return false;
    if (!add_rules(project, settings->mine.items, settings->mine.count, true, err))
        return false;
    if (!add_rules(project, options->library.items, options->library.count, false, err))
        return false;
    return add_rules(project, options->mine.items, options->mine.count, true, err);
}

/* ---- The dune project ---- */

static bool is_claimed(enum dune_claim claim)
{
    return claim == DUNE_MODULE || claim == DUNE_LIBRARY;
}

static size_t count_claims(const struct origins *origins, const char *root)
{
    size_t count = 0;
    for (size_t i = 0; i < origins->list.count; i++) {
        const struct origin *origin = &origins->list.items[i];
        if (origin->module || !known_file(origin->file))
            count += is_claimed(dune_claim(root, origin->file, origin->module));
    }
    return count;
}

struct candidate {
    char root[PATH_MAX];
    size_t claims;
};

/* Projects can be nested, and files are named from the root of the one that was built. */
static void consider_roots_above(const struct origins *origins, const char *start,
                                 struct candidate *best)
{
    struct candidate candidate;
    snprintf(candidate.root, sizeof candidate.root, "%s", start);
    do {
        candidate.claims = dune_is_root(candidate.root) ? count_claims(origins, candidate.root) : 0;
        if (candidate.claims > best->claims)
            *best = candidate;
    } while (go_up(candidate.root));
}

/* Each source directory may add a project, as for a library of the user's that is built apart. */
static bool find_roots(struct project *project, const text_list *other_starts, size_t given_count,
                       struct error *err)
{
    for (size_t i = 0; i < project->source_dirs.count; i++) {
        struct candidate best = {0};
        consider_roots_above(&project->origins, project->source_dirs.items[i], &best);
        if (best.claims && !add_folder(project, &project->roots, best.root, err))
            return false;
        if (i + 1 == given_count && project->roots.count)
            other_starts = NULL;
    }
    struct candidate best = {0};
    for (size_t i = 0; other_starts && i < other_starts->count; i++)
        consider_roots_above(&project->origins, other_starts->items[i], &best);
    if (best.claims)
        return add_folder(project, &project->roots, best.root, err);
    return true;
}

/* ---- Whose each file is ---- */

static bool is_own_by_default(const struct origin *origin)
{
    if (origin->in_executable)
        return true;
    if (origin->module)
        return !known_function(origin->module, origin->file);
    return !known_file(origin->file);
}

/* A library's generated files, such as Menhir's "<standard.mly>", are in none of its folders. */
static void claim_library(struct origins *origins, const char *module)
{
    for (size_t i = 0; i < origins->list.count; i++)
        if (origins->list.items[i].module == module)
            origins->list.items[i].is_own = true;
}

static bool exists(const char *root, const char *file)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", root, file) >= (int)sizeof path)
        return false;
    return access(path, F_OK) == 0;
}

static void claim_files(struct origins *origins, const char *root)
{
    for (size_t i = 0; i < origins->list.count; i++) {
        struct origin *origin = &origins->list.items[i];
        if (origin->is_own)
            continue;
        switch (dune_claim(root, origin->file, origin->module)) {
        case DUNE_LIBRARY:
            claim_library(origins, origin->module);
            break;
        case DUNE_MODULE:
            origin->is_own = true;
            break;
        case DUNE_SILENT: /* its stanzas may be generated, or included from elsewhere */
            origin->is_own = is_own_by_default(origin) && exists(root, origin->file);
            break;
        case DUNE_VENDORED:
            origin->is_vendored = true;
            break;
        case DUNE_OTHER_CODE:
            break;
        }
    }
}

static void mark_own_files(struct project *project)
{
    struct origins *origins = &project->origins;
    for (size_t i = 0; i < origins->list.count; i++) {
        struct origin *origin = &origins->list.items[i];
        origin->is_own = project->roots.count ? origin->in_executable : is_own_by_default(origin);
    }
    for (size_t i = 0; i < project->roots.count; i++)
        claim_files(origins, project->roots.items[i]);
}

/* Without a project, only an executable's files are certain. The rest go frame by frame. */
static bool list_own_files(struct project *project, struct error *err)
{
    struct user_code *user_code = &project->user_code;
    user_code->lists_all_files = project->roots.count > 0;
    for (size_t i = 0; i < project->origins.list.count; i++) {
        const struct origin *origin = &project->origins.list.items[i];
        bool is_certain = user_code->lists_all_files ? origin->is_own : origin->in_executable;
        if (is_certain && !names_add_text(&user_code->own_files, origin->name, err))
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static bool find_folders(struct project *project, const struct session_options *options,
                         const struct profile *profile, text_list *other_starts, struct error *err)
{
    for (size_t i = 0; i < options->source_dirs.count; i++)
        if (!add_real_folder(project, &project->source_dirs, options->source_dirs.items[i], err))
            return false;
    size_t given_count = project->source_dirs.count;
    if (!list_other_starts(project, options, profile, other_starts, err))
        return false;

    if (!find_settings(project, &project->source_dirs, profile, err))
        return false;
    if (!find_settings(project, other_starts, profile, err))
        return false;
    const text_list *more = &project->settings.source_dirs;
    for (size_t i = 0; i < more->count; i++)
        if (!add_real_folder(project, &project->source_dirs, more->items[i], err))
            return false;
    return find_roots(project, other_starts, given_count, err);
}

bool project_find(struct project *project, const struct session_options *options,
                  struct profile *profile, struct profile *base, struct error *err)
{
    project->is_native = profile->traits.watches_process && !profile->traits.runs_ocaml;
    project->has_only_holders = metric_is_of_holders(&profile->metrics[0]);
    if (!origins_add(&project->origins, profile, err))
        return false;
    if (base && !origins_add(&project->origins, base, err))
        return false;
    text_list other_starts = {0};
    bool ok = find_folders(project, options, profile, &other_starts, err);
    array_free(&other_starts);
    if (!ok || !gather_rules(project, options, profile, err))
        return false;

    mark_own_files(project);
    if (!origins_tell_apart(&project->origins, err))
        return false;
    if (!origins_rename(&project->origins, profile, err))
        return false;
    if (base && !origins_rename(&project->origins, base, err))
        return false;
    return list_own_files(project, err);
}

void project_free(struct project *project)
{
    settings_free(&project->settings);
    array_free(&project->source_dirs);
    array_free(&project->roots);
    origins_free(&project->origins);
    names_free(&project->user_code.own_files);
    array_free(&project->user_code.rules);
    names_free(&project->texts);
}

void project_describe(const struct project *project, const struct query *query, struct buffer *out)
{
    if (project->has_only_holders) {
        buffer_puts(out, "No allocation was sampled. `profview record -- PROGRAM` would also name "
                         "the lines that allocate.");
        return;
    }
    const struct settings *settings = &project->settings;
    size_t from_file = settings->library.count + settings->mine.count;
    bool has_options = project->user_code.rules.count > from_file || query->library.count > 0 ||
                       query->mine.count > 0;

    if (project->is_native && !project->roots.count)
        buffer_puts(out, "Your code is all but the system's libraries and the standard ones");
    else if (!project->roots.count)
        buffer_puts(out, "Your code is all but OCaml's own and the well-known libraries");
    for (size_t i = 0; i < project->roots.count; i++)
        buffer_printf(out, i ? " and in %s" : "Your code is the dune project in %s",
                      project->roots.items[i]);
    if (from_file)
        buffer_printf(out, ", with the changes in %s", settings->path);
    if (has_options)
        buffer_printf(out, "%s --mine or --library", from_file ? " and by" : ", as changed by");
    buffer_putc(out, '.');
    if (!project->roots.count && !project->is_native)
        buffer_puts(out, " No dune project of this program was found; --source-dir can name it.");
}
