/* The Download menu. Each format is asked for what is on the screen. */

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import {
    flameIsTopDown,
    isOfHolders,
    isOneMoment,
    isWholeRun,
    profile,
    selectionQuery,
} from "../core/profile.js";
import { state } from "../core/state.js";
import { BAND_COUNT } from "../core/theme.js";
import { boxLimit } from "../draw/graph.js";
import { LANE_LIMIT } from "../views/timeline.js";
import { below, openMenu } from "./menu.js";
import { announceTask } from "./notices.js";

/** @import { Query } from "../core/types.js" */

/** @type {Record<string, string>} */
const PLOTS = { chart: "chart", flame: "flame graph", graph: "call graph", timeline: "timeline" };
const PAGE_VIEWS = ["table", "flame", "graph", "gc", "holders"]; // those that an exported page has

const openView = () => state.view || (isOfHolders(profile.metrics[0]) ? "holders" : "table");

/** The open view if it is a picture, and otherwise the chart above it, if there is one. */
function openPlot() {
    if (Object.hasOwn(PLOTS, state.view)) return state.view;
    return isWholeRun() || isOneMoment() ? "flame" : "chart";
}

/** With a zoom, even of the whole run, a range is marked in the picture and does not cut it. */
const stretch = () => ({ zoom: state.zoom || ".." });

function flameQuery() {
    return { flame: flameIsTopDown() ? "callees" : "callers", box: state.box, fold: state.fold };
}

/** @returns {Query} */
function pictureQuery() {
    const { search } = state;
    const plot = openPlot();
    if (plot === "flame") return { plot, ...flameQuery(), search };
    if (plot === "graph") return { plot, limit: boxLimit(), search };
    if (plot === "timeline")
        return { plot, ...stretch(), sort: state.lanes, limit: state.limit || LANE_LIMIT, search };
    return { plot, ...stretch(), "heap-line": state["heap-line"], limit: BAND_COUNT };
}

/** @returns {Query} */
function pageQuery() {
    const { zoom, sort, search, trunk } = state;
    const view = PAGE_VIEWS.includes(openView()) ? openView() : "";
    const limits = /** @type {Record<string, string>} */ ({
        table: state.limit,
        graph: `${boxLimit()}`,
    });
    return {
        ...{ view, zoom, sort, search, trunk, limit: limits[view] ?? "" },
        ...flameQuery(),
        "heap-line": state["heap-line"],
        expand: state.open,
    };
}

/**
 * The table's search and open rows are not on the screen while another view is open.
 * @returns {Query}
 */
function tableQuery() {
    const { sort, search, open } = state;
    return openView() === "table" ? { sort, search, expand: open } : { sort };
}

/**
 * These formats have each frame's line anyway, so unless a grouping was chosen, they name frames by
 * their functions. The keys of a path depend on the grouping, though.
 * @returns {Query}
 */
const ownGrouping = () => (state.by || state.path.length > 0 ? {} : { by: "" });

/** @returns {Record<string, {text: string, hint: string, query?: Query}>} */
function formats() {
    const drawn = `The ${PLOTS[openPlot()]}`;
    const opens = PAGE_VIEWS.includes(openView()) ? "" : ", without this view";
    const inTimeline = openView() === "timeline" && state.zoom;
    const [from, to] = state.zoom.split("..");
    return {
        html: {
            text: "Web page",
            hint: `One file that needs no server${opens}`,
            query: pageQuery(),
        },
        pprof: {
            text: "pprof",
            hint: "For pprof, and what reads its profiles",
            query: ownGrouping(),
        },
        perfetto: {
            text: "Perfetto",
            hint: "For the Perfetto trace viewer",
            query: ownGrouping(),
        },
        folded: { text: "Folded stacks", hint: "For flame graph tools" },
        csv: { text: "CSV", hint: "The table, for a spreadsheet", query: tableQuery() },
        svg: { text: "SVG", hint: `${drawn}, as a picture that scales`, query: pictureQuery() },
        png: { text: "PNG", hint: `${drawn}, for a bug report`, query: pictureQuery() },
        pdf: { text: "PDF", hint: `${drawn}, to print`, query: pictureQuery() },
        dot: { text: "dot", hint: "The call graph, for Graphviz", query: { limit: boxLimit() } },
        stat: {
            text: "Records",
            hint: "The filtered log",
            query: inTimeline ? { from, to, at: "", snapshot: "" } : {},
        },
    };
}

/**
 * Fetches the file first, so that a refusal is shown and not saved.
 * @param {string} format
 */
async function download(format) {
    const query = { ...selectionQuery(), ...formats()[format]?.query, format };
    const response = await send("export", query);
    const name = response.headers.get("Content-Disposition")?.match(/filename="(.*)"/)?.[1];
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name ?? `profile.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {HTMLElement} button from which the menu hangs */
export async function offerDownloads(button) {
    const { exports } = await get("status");
    const known = formats();
    // A Perfetto trace shows one run.
    const possible = exports.filter((format) => format !== "perfetto" || !profile.base);
    const items = possible.map((format) => {
        const { text, hint } = known[format] ?? { text: format, hint: "" };
        return { text, hint, run: () => announceTask("Exporting", download(format)) };
    });
    openMenu(below(button), "The current selection, as", items);
}
