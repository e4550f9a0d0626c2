/* Paints the stacked chart: bands, the heap's size, events, the peak and the selection. */

import { amount } from "../core/format.js";
import { profile } from "../core/profile.js";
import { bandColor } from "../core/theme.js";
import { fitted } from "./canvas.js";

/** @import { Info, Layer, Run } from "../core/types.js" */
/** @import { Moments } from "../core/moments.js" */
/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} Scene
 * @property {Run} run
 * @property {string} unit
 * @property {number} highest the largest value that has to fit
 * @property {string} [caption] the run's name, where there are two
 * @property {Info["events"]} events
 * @property {{times: number[], values: number[]}} [heap]
 * @property {Moments} [selection]
 * @property {[number, number]} known the first and the last time for which the run has values
 * @property {boolean} markPeak
 * @property {string} [highlighted] the key of a band
 * @property {number} [pointed] the index of the time under the pointer
 */

const EVENT_LABEL_WIDTH = 150;

/** The upper edge of each band, the lowest first. */
function upperEdges(/** @type {Run} */ { layers, times }) {
    let sums = times.map(() => 0);
    return layers.map(({ values }) => (sums = sums.map((sum, i) => sum + values[i])));
}

/**
 * The band under a point of the canvas.
 * @param {Plot} plot
 * @param {Run} run
 * @param {number} x
 * @param {number} y
 * @returns {Layer | undefined}
 */
export function bandAt(plot, run, x, y) {
    if (x < plot.edges.left || x > plot.edges.right) return undefined;
    const inside = upperEdges(run).findIndex((edge) =>
        plot.context.isPointInPath(
            plot.area(run.times, edge),
            x * devicePixelRatio,
            y * devicePixelRatio,
        ),
    );
    return inside < 0 ? undefined : run.layers[inside];
}

/** @type {(plot: Plot, scene: Scene) => void} */
export function paintChart(plot, scene) {
    const { run, heap, selection, pointed, caption } = scene;
    plot.begin(1.08 * scene.highest);
    if (scene.highest > 0) plot.drawValueAxis(scene.unit);
    paintUnknown(plot, scene.known);
    plot.clipped(() => {
        if (run.times.length > 0) paintBands(plot, scene);
        if (heap) plot.stroke(plot.trace(heap.times, heap.values), "muted", 1.5, [5, 4]);
    });
    plot.drawTimeAxis();
    if (caption) plot.label(caption, 0, 8, "left", "text");
    paintEvents(plot, scene.events, caption ? plot.context.measureText(caption).width + 8 : 0);
    if (selection) paintSelection(plot, selection);
    if (pointed !== undefined && plot.shows(run.times[pointed]))
        plot.rule(plot.x(run.times[pointed]), plot.edges.top, plot.edges.bottom, "muted");
    if (scene.markPeak) paintPeak(plot, scene);
}

/**
 * Shades the times that have no values, so that they do not read as zero.
 * @type {(plot: Plot, known: Scene["known"]) => void}
 */
function paintUnknown(plot, [first, last]) {
    const { top, bottom } = plot.edges;
    const text = profile.traits.takes_snapshots ? "no snapshot" : "the run has ended";
    const stretches = [
        [plot.start, Math.min(first, plot.end)],
        [Math.max(last, plot.start), plot.end],
    ];
    for (const [start, end] of stretches.filter(([from, to]) => from < to)) {
        const [left, right] = [plot.x(start), plot.x(end)];
        const shade = new Path2D();
        shade.rect(left, top, right - left, bottom - top);
        plot.fill(shade, "grid");
        if (plot.context.measureText(text).width + 12 < right - left)
            plot.label(text, (left + right) / 2, (top + bottom) / 2, "center");
    }
}

/** @type {(plot: Plot, scene: Scene) => void} */
function paintBands(plot, { run, highlighted }) {
    const edges = upperEdges(run);
    for (let i = edges.length - 1; i >= 0; i--) {
        const layer = run.layers[i];
        const area = plot.area(run.times, edges[i]);
        const faded = highlighted !== undefined && highlighted !== layer.key;
        plot.fill(area, "surface");
        plot.fill(area, bandColor(layer) ?? "other", faded ? 0.45 : 1);
    }
}

/**
 * Labels take the first of two rows that has room, and lie to the left near the right edge.
 * @param {Plot} plot
 * @param {Scene["events"]} events
 * @param {number} taken how much of the first row is in use
 */
function paintEvents(plot, events, taken) {
    const { top, right, bottom } = plot.edges;
    const rowEnds = [taken, 0];
    for (const event of events.filter(({ time }) => plot.shows(time))) {
        const x = plot.x(event.time);
        const text = fitted(plot.context, event.name, EVENT_LABEL_WIDTH);
        const width = plot.context.measureText(text).width + 10;
        const left = x + width > right ? x - width : x;
        const row = rowEnds.findIndex((end) => end <= left);
        const y = top - 11 + 15 * (row < 0 ? rowEnds.length : row);
        plot.rule(x, y - 7, bottom, "event");
        if (row < 0) continue;
        plot.label(text, left + 5, y, "left");
        rowEnds[row] = left + width;
    }
}

/** @type {(plot: Plot, selection: Moments) => void} */
export function paintSelection(plot, { time, from_time }) {
    const { top, bottom } = plot.edges;
    const isRange = typeof from_time === "number";
    if (isRange) {
        const outside = new Path2D();
        outside.rect(0, top, plot.x(from_time), bottom - top);
        outside.rect(plot.x(time), top, plot.edges.right - plot.x(time), bottom - top);
        plot.clipped(() => plot.fill(outside, "surface", 0.65));
    }
    for (const moment of isRange ? [from_time, time] : [time]) {
        if (!plot.shows(moment)) continue;
        const x = Math.round(plot.x(moment));
        plot.fill(new Path2D(`M${x - 1} ${top}h2V${bottom}l4 6h-10l4 -6z`), "text");
    }
}

/** @type {(plot: Plot, scene: Scene) => void} */
function paintPeak(plot, { run: { times, totals, peak }, unit }) {
    if (peak === null || !plot.shows(times[peak])) return;
    const [x, y] = [plot.x(times[peak]), plot.y(totals[peak])];
    const text = `peak ${amount(totals[peak], unit)}`;
    const width = plot.context.measureText(text).width + 12;
    const left = x + 9 + width < plot.edges.right ? x + 9 : x - 9 - width;
    const marks = new Path2D();
    marks.arc(x, y, 4, 0, 2 * Math.PI);
    marks.roundRect(left, y - 17, width, 18, 4);
    plot.stroke(marks, "surface", 3);
    plot.fill(marks, "text");
    plot.label(text, left + 6, y - 8, "left", "surface");
}
