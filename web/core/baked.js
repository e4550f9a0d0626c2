/* The answers that an exported file carries in place of a server. src/export/html.c writes them. */

/** @import { Flame, Query, Row, Top } from "./types.js" */

/**
 * @typedef {object} Baked
 * @property {{metric: string, by: string, inverted: boolean, filters: string[]}} query
 * @property {import("./state.js").Changes} [state]
 * @property {Record<string, any>} answers by "NAME METRIC MOMENT DIRECTION", as far as they apply
 */

/** @type {Baked | null} */
export const baked = JSON.parse(document.getElementById("baked")?.textContent ?? "null");

/** @param {unknown[]} words */
function stored(...words) {
    return baked?.answers[words.join(" ")];
}

/**
 * The moments at which the file has a metric, the default first.
 * @param {string} metric
 */
export function bakedMoments(metric) {
    return ["chosen", "peak", "end"].filter((moment) => stored("top", metric, moment));
}

/** @type {(metric: string, wanted: string) => string} */
export const bakedMoment = (metric, wanted) =>
    stored("top", metric, wanted) ? wanted : bakedMoments(metric)[0];

/** Whether the file was exported with a path, which fixes the direction. */
export const bakedWithPath = Boolean(baked?.query.filters.some((text) => text.startsWith("path ")));

/** @type {(top: Top, query: Query) => Top} */
function arrangeRows(top, { sort, search }) {
    const wanted = `${search ?? ""}`.toLowerCase();
    const rows = top.rows.filter((row) => row.name.toLowerCase().includes(wanted));
    /** @type {(row: Row) => number} */
    const size = (row) => Math.abs(sort === "self" || sort === "total" ? row[sort] : row.value);
    rows.sort((a, b) => (sort === "name" ? a.name.localeCompare(b.name) : size(b) - size(a)));
    return { ...top, rows, available: wanted ? rows.length : top.available };
}

/** @type {(flame: Flame, key: string) => Flame} */
function zoomInto(flame, key) {
    const first = flame.boxes.findIndex((box) => box.depth === 1 && box.key === key);
    if (first < 0) throw new Error("this box is not in the exported file");
    const end = flame.boxes.findIndex((box, index) => index > first && box.depth <= 1);
    const boxes = flame.boxes
        .slice(first, end < 0 ? undefined : end)
        .map((box) => ({ ...box, depth: box.depth - 1, parent: Math.max(0, box.parent - first) }));
    return { ...flame, boxes, total: boxes[0].value, path: [...flame.path, boxes[0]] };
}

/**
 * @param {string} name
 * @param {Query} query
 */
export function bakedAnswer(name, query) {
    const metric = `${query.metric}`;
    const moment = bakedMoment(metric, `${query.at}`);
    const answer =
        {
            summary: stored("top", metric, moment),
            top: stored("top", metric, moment),
            flame: stored("flame", metric, moment, query.inverted || 0),
            series: stored("series", metric),
        }[name] ?? stored(name);
    if (!answer) throw new Error("this was left out of the exported file");
    if (name === "top") return arrangeRows(answer, query);
    if (name === "flame") return /** @type {string[]} */ (query.path).reduce(zoomInto, answer);
    return answer;
}

/**
 * The state in which an exported file opens, unless its address names one. Empty in a served page.
 * @type {import("./state.js").Changes}
 */
export const bakedState = baked?.state ?? {};
