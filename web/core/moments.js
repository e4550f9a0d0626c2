/* The selected moments in each run of a comparison. */

import { profile } from "./profile.js";
import { state } from "./state.js";

/** @import { Summary } from "./types.js" */

/** @typedef {Pick<Summary, "time" | "from_time">} Moments */

/** Whether a moment of the state is one time for both runs. @param {string} text */
const isShared = (text) => !["", "peak", "end", "largest"].includes(text);

/**
 * The answer gives the time of each run's last event before the moment. Nothing happened in either
 * between the two, so the later one holds for both, or for a run that had ended by then, its end.
 * @param {Summary} summary
 * @returns {{own: Moments, base?: Moments}}
 */
export function momentsOf(summary) {
    const { time, from_time, old_time, old_from_time } = summary;
    if (!profile.base || old_time === undefined) return { own: summary };
    const ends = [profile.duration, profile.base.duration];
    /** @type {(times: number[], shared: boolean) => number[]} */
    const aligned = (times, shared) =>
        shared ? ends.map((end) => Math.min(end, Math.max(...times))) : times;
    const last = aligned([time, old_time], isShared(state.to || state.at || state.snapshot));
    const first =
        typeof from_time === "number"
            ? aligned([from_time, old_from_time ?? 0], isShared(state.from))
            : [];
    return {
        own: { time: last[0], from_time: first[0] },
        base: { time: last[1], from_time: first[1] },
    };
}
