/* The stretch of time that the chart, the GC figures and the timeline draw. */

import { clamp } from "./dom.js";
import { profile } from "./profile.js";
import { state } from "./state.js";

/** @import { Changes } from "./state.js" */

const SMALLEST_PART = 1e-7; // of the run

/**
 * The whole run; in a comparison, both.
 * @returns {[start: number, end: number]}
 */
function wholeTimes() {
    const runs = profile.base ? [profile, profile.base] : [profile];
    const start = Math.min(...runs.map((run) => run.axis_start));
    const end = Math.max(...runs.map((run) => run.duration));
    return [start, end > start ? end : start + 1];
}

/** @returns {[start: number, end: number]} */
export function visibleTimes() {
    const [start, end] = state.zoom.split("..").map(Number);
    return start < end && Number.isFinite(end - start) ? [start, end] : wholeTimes();
}

/** The stretch, as the parameters of a series or a timeline. */
export function zoomQuery() {
    const [from, to] = visibleTimes();
    return state.zoom ? { from, to } : { from: "", to: "" };
}

/**
 * The change that shows a stretch, moved to lie inside the run.
 * @param {number} start
 * @param {number} end
 * @returns {Changes}
 */
export function zoomedTo(start, end) {
    const [earliest, latest] = wholeTimes();
    const whole = latest - earliest;
    const length = Math.max(end - start, whole * SMALLEST_PART);
    if (length >= whole * 0.999) return { zoom: "" };
    const first = clamp(start, earliest, latest - length);
    const decimals = clamp(3 - Math.floor(Math.log10(length)), 0, 15);
    return { zoom: [first, first + length].map((t) => Number(t.toFixed(decimals))).join("..") };
}

/**
 * @param {number} factor above 1 to zoom in
 * @param {number} [pivot] the time that stays in place; by default the middle
 */
export function zoomedBy(factor, pivot) {
    const [start, end] = visibleTimes();
    const fixed = clamp(pivot ?? (start + end) / 2, start, end);
    return zoomedTo(fixed - (fixed - start) / factor, fixed + (end - fixed) / factor);
}

/**
 * Zooms in to half the stretch, with a time in the middle if that is in sight.
 * @param {number | undefined} time
 */
export function zoomedAround(time) {
    const [start, end] = visibleTimes();
    if (time === undefined || time < start || time > end) return zoomedBy(2);
    const quarter = (end - start) / 4;
    return zoomedTo(time - quarter, time + quarter);
}

/** @param {number} part of the stretch, to move it by */
export function pannedBy(part) {
    const [start, end] = visibleTimes();
    return zoomedTo(start + part * (end - start), end + part * (end - start));
}
