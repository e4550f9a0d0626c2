/* The query engine: a profile, perhaps a base, and what is kept from one query to the next.
 *
 * A query selects stacks (filters and path), weighs them (metric and moment), and names their
 * frames (grouping). The functions in src/answer/ do that through a plan, and every number that a
 * front end shows comes from them. Their results are in the metric's unit, and point into the
 * engine and the profile, which must outlive them. One that fails leaves nothing to free.
 *
 * Any number of threads may query one engine. */
#ifndef QUERY_ENGINE_H
#define QUERY_ENGINE_H

#include "lang/library.h"
#include "model/profile.h"
#include "query/group.h"
#include "query/query.h"

struct engine;

/* With a base, values are the profile's less the base's. It borrows both. */
struct engine *engine_new(struct profile *profile, struct profile *base, struct error *err);
void engine_free(struct engine *engine);

/* What --user-code goes by, beside the well-known libraries. It is borrowed, and must be set before
 * the first query. */
void engine_set_user_code(struct engine *engine, const struct user_code *user_code);
const struct user_code *engine_user_code(const struct engine *engine);

struct profile *engine_profile(const struct engine *engine);
struct profile *engine_base(const struct engine *engine);

/* The metric that a query asks for, or the default. NULL if the profile lacks it. */
const struct metric *engine_metric(const struct engine *engine, const struct query *query,
                                   struct error *err);

/* The group that has this key under the query's grouping. NULL if there is none. */
const struct group *engine_group(struct engine *engine, const struct query *query, const char *key,
                                 struct error *err);

/* ---- For plans ---- */

struct group_table;
struct selection;
struct sums_cache;

/* The table for a grouping, made when first asked for. NULL on failure. */
const struct group_table *engine_groups(struct engine *engine, enum grouping by, struct error *err);

/* Applies a query's filters to one tree of one side. Close the selection even if this fails. */
bool engine_select(struct engine *engine, size_t side, unsigned tree, const struct query *query,
                   struct selection *selection, struct error *err);

struct sums_cache *engine_sums(struct engine *engine);

#endif
