/* Calls over time: a lane for each function, beside its figures. */

import { clamp, fill, h, moveFocus, onKeys } from "../core/dom.js";
import { count, inSeconds, moment, plural, time } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { profile, selectionQuery, stacksQuery } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { bandColor, ink } from "../core/theme.js";
import { zoomQuery, zoomedTo } from "../core/zoom.js";
import { paintSelection } from "../draw/bands.js";
import { paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { link, searchBox } from "../parts/controls.js";
import { named } from "../parts/frames.js";
import { listKeys } from "../parts/shortcuts.js";
import { hideTooltip, showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Ask, Bar, Lane, Summary, Timeline } from "../core/types.js" */

/** @typedef {Timeline & {selection: Summary, reason?: string}} Data */
/** @typedef {{lane: Lane, bar: Bar}} Call */

const LANE_HEIGHT = 24; // as in css/views.css
export const LANE_LIMIT = 30;
const POINTS = 500;

const laneLimit = () => Number(state.limit) || LANE_LIMIT;

/** A log has only calls, but a trace of instructions also knows of inlined functions. */
const inlinedNote = () =>
    profile.traits.logs_calls
        ? ""
        : "Inlined code has no lane, and counts for the function that it is in. ";

/** @type {(ask: Ask) => Promise<string>} */
async function whyNoLane(ask) {
    const { reason } = await ask("why-empty", stacksQuery());
    if (reason) return reason;
    const where = state.zoom ? " in this stretch of time" : "";
    const which = state.search ? `has “${state.search}” in its name` : "is selected";
    return `No call${where} ${which}. ${inlinedNote()}`;
}

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    const lanes = { sort: state.lanes, search: state.search, limit: laneLimit() };
    const [timeline, selection] = await Promise.all([
        ask("timeline", { ...stacksQuery(), ...zoomQuery(), ...lanes, points: POINTS }),
        ask("summary", selectionQuery()),
    ]);
    const reason = timeline.lanes.length > 0 ? undefined : await whyNoLane(ask);
    return { ...timeline, selection, reason };
}

/** @type {(plot: Plot, data: Data, chosen?: Bar) => void} */
function paintLanes(plot, { lanes, selection }, chosen) {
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
                if (bar === chosen) plot.stroke(shape, "text", 3);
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

/** @type {(lane: Lane, bar: Bar, hint: string) => import("../core/dom.js").Child[]} */
function describe(lane, bar, hint) {
    const isCut = bar.whole_start < bar.start || bar.whole_end > bar.end;
    return [
        h("b", {}, lane.name),
        h("hr"),
        tooltipLine("Start", moment(bar.whole_start)),
        tooltipLine(
            bar.calls > 1 ? `${plural(bar.calls, "call")} within` : "Length",
            time(bar.whole_end - bar.whole_start),
            true,
        ),
        isCut && tooltipLine("Of that in sight", time(bar.end - bar.start)),
        h("p.note", {}, hint),
    ];
}

/** The change that shows a call with a little room around it. @type {typeof zoomedTo} */
function zoomedToCall(start, end) {
    const margin = (end - start) / 20;
    return zoomedTo(start - margin, end + margin);
}

/** @param {Lane} lane */
const zoomedToLongest = (lane) => zoomedToCall(lane.longest_start, lane.longest_end);

/** @type {(text: string, lanes: string, hint: string) => HTMLElement} */
function choosingHeading(text, lanes, hint) {
    const onclick = () => update({ lanes });
    const button = h("button", { onclick, title: hint, dataset: { focus: `by ${text}` } }, text);
    button.ariaPressed = `${state.lanes === lanes}`;
    return h("th.number", {}, button);
}

function headings() {
    return h(
        "tr",
        {},
        h("th", {}, "Function"),
        h("th.number", {}, "Calls"),
        choosingHeading("Total", "", "The time in sight. Click to keep the functions with most"),
        h("th.number.minor", { title: "The time in sight, less that of its callees" }, "Self"),
        h("th.number.minor", { title: "Of whole calls" }, "Mean"),
        choosingHeading("Longest", "longest", "Click to keep the functions with the longest calls"),
    );
}

/** @param {Lane} lane */
function laneRow(lane) {
    const longest = link(zoomedToLongest(lane), time(lane.longest, true));
    longest.title = "Zoom to this call";
    longest.tabIndex = -1;
    const title = `Self ${time(lane.self)}, mean ${time(lane.mean)}`;
    return h(
        "tr",
        { tabIndex: -1, dataset: { focus: lane.name } },
        h("td", { title: lane.name }, named(h("div.name"), lane.label)),
        h("td.number", {}, count(lane.calls)),
        h("td.number", { title }, time(lane.total, true)),
        h("td.number.minor", {}, time(lane.self, true)),
        h("td.number.minor", {}, time(lane.mean, true)),
        h("td.number", {}, longest),
    );
}

/** Says which functions have a lane, if not all do. @param {Data} data */
function choiceNote({ lanes, available, rest_self }) {
    const cut = available - lanes.length;
    if (cut === 0) return [];
    const rule = state.lanes ? "the longest calls" : "the largest totals";
    return [
        `These are the ${count(lanes.length)} functions with ${rule}. `,
        link(
            { limit: `${4 * laneLimit()}` },
            `${count(cut)} more, with ${time(rest_self)} of their own`,
        ),
    ];
}

/** How the figures are to be read. */
function readingNote() {
    const cut =
        "Total and Self count only the time in sight; Mean and Longest are of whole calls. ";
    return [
        profile.base && h("b", {}, `This is ${profile.name} alone, without the base. `),
        "Functions are in the order of their first calls. ",
        state.zoom && cut,
        inlinedNote(),
    ];
}

class TimelineView {
    plot = new Plot({ left: 12, right: 8, top: LANE_HEIGHT, bottom: 26 });
    table = h("table", { ariaLabel: "Calls of each function" });
    reading = h("p.note.reading");
    note = h("p.note.rest");
    /** @type {Panel<Data>} */
    panel = new Panel(load, (data) => this.draw(data));
    /** The call that the keys have chosen. @type {Bar | undefined} */
    chosen;

    constructor() {
        const { plot, panel } = this;
        followPointer(plot, {
            hover: (event) => {
                const { lane, bar } = locate(plot, panel.data?.lanes ?? [], event);
                const hint = "Click to zoom to it. Drag to zoom to a stretch.";
                if (lane && bar) showTooltip(event, ...describe(lane, bar, hint));
                else hideTooltip();
            },
            click: (event) => {
                const { bar } = locate(plot, panel.data?.lanes ?? [], event);
                if (bar) update(zoomedToCall(bar.whole_start, bar.whole_end));
            },
            drag: (from, to) => update(zoomedTo(from, to)),
        });
        paintOnResize(plot.canvas, () => this.paint());
        plot.canvas.ariaLabel = "Calls over time";
        panel.content.classList.add("timeline", inSeconds() ? "seconds" : "counts");
        panel.content.append(this.reading, this.table, plot.element, this.note);
    }

    /** @param {Data} data */
    draw(data) {
        if (data.reason) return data.reason;
        const rows = data.lanes.map(laneRow);
        rows[0].tabIndex = 0;
        rows.forEach((row, index) => {
            const lane = data.lanes[index];
            row.onblur = () => this.choose(undefined, row);
            row.onkeydown = onKeys({
                ArrowDown: () => moveFocus(rows, 1),
                ArrowUp: () => moveFocus(rows, -1),
                ArrowLeft: () => this.step(lane, row, -1),
                ArrowRight: () => this.step(lane, row, 1),
                Enter: () => this.zoomToChosen(lane),
            });
        });
        fill(this.table, h("thead", {}, headings()), h("tbody", {}, ...rows));
        fill(this.note, ...choiceNote(data));
        fill(this.reading, ...readingNote());
        this.plot.element.style.height = `${(rows.length + 1) * LANE_HEIGHT + 26}px`;
        this.paint();
        return undefined;
    }

    paint() {
        if (this.panel.data) paintLanes(this.plot, this.panel.data, this.chosen);
    }

    /** @type {(call: Call | undefined, row: HTMLElement) => void} */
    choose(call, row) {
        if (call?.bar === this.chosen) return;
        this.chosen = call?.bar;
        this.paint();
        if (!call) {
            hideTooltip();
            return;
        }
        const clientX = this.plot.canvas.getBoundingClientRect().left + this.plot.x(call.bar.start);
        const clientY = row.getBoundingClientRect().top + LANE_HEIGHT / 2;
        showTooltip({ clientX, clientY }, ...describe(call.lane, call.bar, "Enter zooms to it."));
    }

    /** @type {(lane: Lane, row: HTMLElement, step: number) => void} */
    step(lane, row, step) {
        const index = this.chosen ? lane.bars.indexOf(this.chosen) + step : 0;
        const bar = lane.bars[clamp(index, 0, lane.bars.length - 1)];
        if (bar) this.choose({ lane, bar }, row);
    }

    /** Without a chosen call, that is the longest. @param {Lane} lane */
    zoomToChosen(lane) {
        const bar = this.chosen;
        update(bar ? zoomedToCall(bar.whole_start, bar.whole_end) : zoomedToLongest(lane));
    }
}

/** @returns {import("../parts/tabs.js").View} */
export function createTimeline() {
    listKeys("Timeline", "↑ ↓ ← →", "Choose a function, and one of its calls");
    listKeys("Timeline", "Enter", "Zoom to that call, or else to the longest");
    const { panel } = new TimelineView();
    return { panel, controls: [h("span.note", {}, "Drag to zoom"), searchBox()] };
}
