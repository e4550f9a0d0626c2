/* Calls over time: a lane for each function, beside its figures. */

import { fill, h } from "../core/dom.js";
import { count, inSeconds, moment, plural, time } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { selectionQuery, stacksQuery } from "../core/profile.js";
import { update } from "../core/state.js";
import { bandColor, ink } from "../core/theme.js";
import { zoomQuery, zoomedTo } from "../core/zoom.js";
import { paintSelection } from "../draw/bands.js";
import { paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { hideTooltip, showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Ask, Bar, Lane, Summary, Timeline } from "../core/types.js" */

/** @typedef {Timeline & {selection: Summary}} Data */

const LANE_HEIGHT = 24; // as in css/views.css
const LANE_LIMIT = 30;
const POINTS = 500;
const FIGURES = /** @type {const} */ (["total", "self", "mean", "longest"]);

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    const [timeline, selection] = await Promise.all([
        ask("timeline", { ...stacksQuery(), ...zoomQuery(), limit: LANE_LIMIT, points: POINTS }),
        ask("summary", selectionQuery()),
    ]);
    return { ...timeline, selection };
}

/** @type {(plot: Plot, data: Data) => void} */
function paintLanes(plot, { lanes, selection }) {
    plot.begin(1);
    const { context, edges } = plot;
    plot.clipped(() =>
        lanes.forEach((lane, index) => {
            const y = edges.top + index * LANE_HEIGHT;
            context.fillStyle = ink("grid");
            context.fillRect(edges.left, y, edges.right - edges.left, 1);
            for (const bar of lane.bars) {
                const left = Math.round(plot.x(bar.start));
                const shape = new Path2D();
                shape.rect(
                    left + 0.5,
                    y + 5.5,
                    Math.max(1, Math.round(plot.x(bar.end)) - left),
                    LANE_HEIGHT - 10,
                );
                context.fillStyle = bar.color ?? ink(bandColor(lane) ?? "other");
                context.fill(shape);
                plot.stroke(shape, "event", 1); // so that a record's pale colour still shows
            }
        }),
    );
    plot.drawTimeAxis();
    paintSelection(plot, selection);
}

/** @type {(plot: Plot, lanes: Lane[], event: PointerEvent) => {lane?: Lane, bar?: Bar}} */
function locate(plot, lanes, { offsetX, offsetY }) {
    const lane = lanes[Math.floor((offsetY - plot.edges.top) / LANE_HEIGHT)];
    /** @param {Bar} bar */
    const distance = (bar) => Math.max(plot.x(bar.start) - offsetX, offsetX - plot.x(bar.end), 0);
    const near = lane?.bars.filter((bar) => distance(bar) < 4) ?? [];
    return { lane, bar: near.sort((a, b) => distance(a) - distance(b))[0] };
}

/** @type {(lane: Lane, bar: Bar) => HTMLElement[]} */
function describe(lane, bar) {
    return [
        h("b", {}, lane.name),
        h("hr"),
        tooltipLine("Start", moment(bar.start)),
        tooltipLine(
            bar.calls > 1 ? `${plural(bar.calls, "call")} within` : "Length",
            time(bar.end - bar.start),
            true,
        ),
        h("p.note", {}, "Click to zoom to it. Drag to zoom to a stretch."),
    ];
}

/** @param {Lane[]} lanes */
function figureTable(lanes) {
    const headings = ["Calls", "Total", "Self", "Mean", "Longest"].map((text) =>
        h("th.number", {}, text),
    );
    const rows = lanes.map((lane) =>
        h(
            "tr",
            {},
            h("td", { title: lane.name }, lane.label),
            h("td.number", {}, count(lane.calls)),
            ...FIGURES.map((name) => h("td.number", {}, time(lane[name], true))),
        ),
    );
    return [
        h("thead", {}, h("tr", {}, h("th", {}, "Function"), ...headings)),
        h("tbody", {}, ...rows),
    ];
}

/** @returns {import("../parts/tabs.js").View} */
export function createTimeline() {
    const plot = new Plot({ left: 12, right: 8, top: LANE_HEIGHT, bottom: 26 });
    const table = h("table", { ariaLabel: "Calls of each function" });
    const note = h("span.note");
    const lanes = () => panel.data?.lanes ?? [];
    /** @type {Panel<Data>} */
    const panel = new Panel(load, (data) => {
        const shown = data.lanes.length;
        note.textContent =
            data.available > shown
                ? `The ${shown} longest of ${count(data.available)} functions`
                : "Drag to zoom";
        fill(table, ...figureTable(data.lanes));
        if (shown === 0) return "No selected call lies in this stretch of time.";
        plot.element.style.height = `${(shown + 1) * LANE_HEIGHT + 26}px`;
        return paintLanes(plot, data);
    });
    followPointer(plot, {
        hover: (event) => {
            const { lane, bar } = locate(plot, lanes(), event);
            if (lane && bar) showTooltip(event, ...describe(lane, bar));
            else hideTooltip();
        },
        click: (event) => {
            const { bar } = locate(plot, lanes(), event);
            const margin = bar ? (bar.end - bar.start) / 20 : 0;
            if (bar && margin > 0) update(zoomedTo(bar.start - margin, bar.end + margin));
        },
        drag: (from, to) => update(zoomedTo(from, to)),
    });
    paintOnResize(plot.canvas, () => panel.data && paintLanes(plot, panel.data));
    plot.canvas.ariaLabel = "Calls over time";
    panel.content.classList.add("timeline", inSeconds() ? "seconds" : "counts");
    panel.content.append(table, plot.element);
    return { panel, controls: [note] };
}
