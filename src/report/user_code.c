/* Which code is the user's and where its sources are, for the `info` and `leaks` documents. */
#include "report/report.h"

static json_t *list_texts(const text_list *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        list = report_append(list, report_text(texts->items[i]));
    return list;
}

static json_t *list_library_files(const struct origins *origins)
{
    json_t *list = json_array();
    for (size_t i = 0; i < origins->list.count; i++) {
        const struct origin *origin = &origins->list.items[i];
        if (origin->module && !origin->is_own && !origin->is_vendored)
            list = report_append(list, report_text(origin->name));
    }
    return list;
}

json_t *report_user_code(const struct project *project)
{
    json_t *object = json_object();
    object = report_set(object, "rule", json_string(project->roots.count ? "dune" : "default"));
    object = report_set(object, "roots", list_texts(&project->roots));
    object = report_set(object, "settings", report_text(project->settings.path));
    object = report_set(object, "source_dirs", list_texts(&project->settings.source_dirs));
    return report_set(object, "library_files", list_library_files(&project->origins));
}
