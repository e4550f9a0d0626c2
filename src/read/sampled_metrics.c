#include "read/sampled_metrics.h"

bool sampled_metrics_add(struct profile *profile, struct error *err)
{
    double bytes = profile->word_bytes / profile->sample_rate; /* that one sample stands for */
    double blocks = 1 / profile->sample_rate / BLOCK_FRACTION;
    const struct metric metrics[] = {
        {.role = ROLE_LIVE_BYTES,
         .kind = METRIC_LEVEL,
         .source = SOURCE_LIVE_SAMPLES,
         .scale = bytes},
        {.role = ROLE_LIVE_BLOCKS,
         .kind = METRIC_LEVEL,
         .source = SOURCE_LIVE_BLOCKS,
         .scale = blocks},
        {.role = ROLE_ALLOCATED_BYTES,
         .kind = METRIC_RUNNING_TOTAL,
         .source = SOURCE_ALLOCATED,
         .scale = bytes},
        {.role = ROLE_ALLOCATED_BLOCKS,
         .kind = METRIC_RUNNING_TOTAL,
         .source = SOURCE_ALLOCATED_BLOCKS,
         .scale = blocks},
        {.name = "promoted-bytes",
         .unit = "bytes",
         .kind = METRIC_RUNNING_TOTAL,
         .source = SOURCE_PROMOTED,
         .scale = bytes},
        {.name = "byte-seconds",
         .unit = "byte-seconds",
         .kind = METRIC_WHOLE_RUN,
         .source = SOURCE_SAMPLE_LIFETIMES,
         .scale = bytes / 1e6},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (!profile_add_metric(profile, metrics[i], err))
            return false;
    return true;
}
