/* The chart's legend: a line for each band, and the switch for the heap's size. */

import { baked } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import { amount, title } from "../core/format.js";
import { isFrame, isInverted, nextFrames } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { attachMenu, frameLabel, swatch } from "./frames.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Layer, Series } from "../core/types.js" */

/** @type {(layer: Layer | undefined) => layer is Layer} */
export const canSplit = (layer) => !baked && layer !== undefined && isFrame(layer);

/** @type {(series: Series, layer: Layer) => Changes} */
export const splitting = ({ path }, layer) => ({
    path: [...path, layer].map((group) => group.key),
});

/** A band, for its menu. @param {Layer} layer */
export const subjectOf = (layer) => ({ ...layer, calls: isInverted() ? [] : state.path });

/** The user's choice, or else the server's rule. @param {Series} series */
export function drawsHeap({ heap_line }) {
    if (!heap_line) return false;
    return state["heap-line"] ? state["heap-line"] === "on" : heap_line.drawn;
}

/** @param {Series | undefined} series */
export function toggleHeap(series) {
    if (series?.heap_line) update({ "heap-line": drawsHeap(series) ? "off" : "on" });
}

/** @param {Series} series */
function heapEntry(series) {
    const { heap_line, unit } = series;
    if (!heap_line) return null;
    const button = h(
        "button",
        { title: "Draw the heap's size, or not (H)", dataset: { focus: "heap line" } },
        h("span.swatch"),
        `Heap size, up to ${amount(heap_line.peak, unit)}`,
    );
    button.onclick = () => toggleHeap(series);
    return h("li.heap", {}, button);
}

/** @type {(series: Series, layer: Layer, highlight: (key?: string) => void) => HTMLElement} */
function bandEntry(series, layer, highlight) {
    const label = isFrame(layer)
        ? frameLabel(layer, false, true)
        : h("span.frame", {}, swatch("other"), layer.name);
    const entry = h("li");
    const onclick = () => update(splitting(series, layer));
    entry.append(
        canSplit(layer)
            ? h("button.band", { onclick, dataset: { focus: layer.key } }, label)
            : label,
    );
    entry.append(attachMenu(entry, subjectOf(layer)) ?? "");
    for (const type of ["pointerenter", "focusin"])
        entry.addEventListener(type, () => highlight(layer.key));
    for (const type of ["pointerleave", "focusout"])
        entry.addEventListener(type, () => highlight());
    return entry;
}

/**
 * @param {HTMLElement} legend
 * @param {Series} series
 * @param {(key?: string) => void} highlight gets the band that is pointed at, or none
 */
export function fillLegend(legend, series, highlight) {
    fill(
        legend,
        state.path.length > 0 && h("li.note", {}, title(nextFrames())),
        heapEntry(series),
        ...series.layers.map((layer) => bandEntry(series, layer, highlight)).reverse(),
    );
}
