/* The call graph, as a document. */
#include "report/report.h"

json_t *report_graph(struct session *session, const struct query *query, struct error *err)
{
    (void)session;
    (void)query;
    error_request(err, "this build has no call graph");
    return NULL;
}
