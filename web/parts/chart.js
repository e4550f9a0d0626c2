/* The stacked chart, and what the pointer and the keys do in it. A comparison has a plot for each
 * run, on the same scales. */

import { baked } from "../core/baked.js";
import { clamp, h, moveFocus, onKeys } from "../core/dom.js";
import { amount, moment, title } from "../core/format.js";
import { momentsOf } from "../core/moments.js";
import { Panel, whyEmpty } from "../core/panel.js";
import {
    currentMetric,
    isLevel,
    isOneMoment,
    isWholeRun,
    nextFrames,
    profile,
    stacksQuery,
} from "../core/profile.js";
import { amend, state, update, watch } from "../core/state.js";
import { BAND_COUNT, assignColors, bandColor } from "../core/theme.js";
import { zoomQuery } from "../core/zoom.js";
import { bandAt, paintChart } from "../draw/bands.js";
import { oncePerFrame, paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot, highestInSight, nearestIndex } from "../draw/plot.js";
import { named, openFrameMenu, swatch } from "./frames.js";
import { canSplit, drawsHeap, fillLegend, splitting, subjectOf, toggleHeap } from "./legend.js";
import { createSelection } from "./selection.js";
import { listKeys, shortcut } from "./shortcuts.js";
import { showTooltip, tooltipLine } from "./tooltip.js";

/** @import { Ask, Info, Layer, Run, Series } from "../core/types.js" */

/** @typedef {{series?: Series, reason?: string}} Data */

const MARGINS = { left: 60, right: 8, top: 22, bottom: 26 };

/**
 * One of a run's moments, for the state. It is a time, which keeps its meaning as the file grows.
 * A time stands for the last tick that has it, though, so an earlier one needs its number.
 * @type {(run: Run, index: number) => string}
 */
function momentAt({ times, ticks }, index) {
    const last = times.lastIndexOf(times[index]);
    return ticks[last] === ticks[index] ? `${times[index]}` : `@${ticks[index]}`;
}

/**
 * The same for a moment by itself. Blocks may have been freed within the peak's microsecond.
 * @type {(run: Run, index: number) => string}
 */
function singleMomentAt(run, index) {
    const isPeak = isLevel() && index === run.peak && index < run.times.length - 1;
    return isPeak && profile.traits.has_blocks ? `@${run.ticks[index]}` : momentAt(run, index);
}

/**
 * The heap's size over time, if that goes with a run's bands.
 * @param {Run | null | undefined} run
 * @param {Pick<Info, "times" | "counters"> | null} source the profile of that run
 */
function heapSizes(run, source) {
    const counter = source?.counters.find(({ name }) => name === run?.heap_line?.counter);
    return source && counter ? { times: source.times, values: counter.values } : undefined;
}

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    if (isOneMoment()) return { reason: "There is only one heap snapshot, so there is no chart." };
    const name = title(currentMetric().name);
    if (isWholeRun())
        return { reason: `${name}: counted over the whole run only, so there is no chart.` };
    const series = await ask("series", {
        ...stacksQuery(),
        ...zoomQuery(),
        edges: state.zoom ? "1" : "",
        both: profile.base ? "1" : "",
        limit: BAND_COUNT,
    });
    if (series.layers.length > 0) return { series };
    if (state.zoom) return { reason: "No selected stack has a value in this stretch of time." };
    return { reason: await whyEmpty(ask, stacksQuery()) };
}

/**
 * The stretch of time for which a run has values.
 * @param {Pick<Info, "times" | "duration">} source the profile of that run
 * @returns {[number, number]}
 */
function knownTimes({ times, duration }) {
    if (!profile.traits.takes_snapshots) return [-Infinity, duration];
    return [times[0] ?? Infinity, times.at(-1) ?? Infinity];
}

class Chart {
    plot = new Plot(MARGINS);
    basePlot = new Plot(MARGINS);
    legend = h("ul.legend", { ariaLabel: "Bands" });
    paint = oncePerFrame(() => this.paintNow());
    selection = createSelection(() => this.paint());
    /** @type {Panel<Data>} */
    panel = new Panel(load, (data) => this.draw(data));
    /** A band's key, and a time of one of the plots.
     * @type {{highlighted?: string, plot?: Plot, index?: number}} */
    pointer = {};
    /** Whether the keys move the start of the range, not its end. */
    extendsLeft = false;
    /** The series that the legend is for. @type {Series | undefined} */
    listed;

    constructor() {
        const plots = [this.plot, this.basePlot];
        const both = h("div.plots", {}, this.plot.element, profile.base && this.basePlot.element);
        this.panel.content.append(both, this.legend);
        this.panel.content.classList.toggle("two-runs", Boolean(profile.base));
        for (const plot of plots) {
            plot.canvas.oncontextmenu = (event) => this.openMenu(plot, event);
            paintOnResize(plot.canvas, () => this.paintNow());
            followPointer(plot, {
                hover: (event) => this.hover(plot, event),
                leave: () => this.point({}),
                click: (event) => this.click(plot, event),
                drag: (from, to) => this.selectRange(plot, from, to),
            });
        }
        if (!baked) this.listenToKeys();
        if (profile.counters.length > 0)
            shortcut("Chart", "H", "Draw the heap's size, or not", () => toggleHeap(this.series));
        watch(() => this.panel.refresh());
    }

    /** The series, while it is on the screen. */
    get series() {
        return this.panel.content.hidden ? undefined : this.panel.data?.series;
    }

    /** @param {Data} data */
    draw({ series, reason }) {
        if (!series) return reason;
        if (series !== this.listed) {
            this.listed = series;
            this.pointer = {};
            assignColors(series.layers);
            fillLegend(this.legend, series, (highlighted) => this.point({ highlighted }));
        }
        this.legend
            .querySelector(".heap button")
            ?.setAttribute("aria-pressed", `${drawsHeap(series)}`);
        const name = title(currentMetric().name);
        this.plot.canvas.ariaLabel = `${name} over time, stacked`;
        this.basePlot.canvas.ariaLabel = `${name} of the base over time, stacked`;
        this.paint();
        return undefined;
    }

    paintNow() {
        const series = this.series;
        if (!series) return;
        const { base, unit } = series;
        const { highlighted, plot, index } = this.pointer;
        const summary = this.selection.panel.data;
        const moments = summary && momentsOf(summary);
        const heap = drawsHeap(series) ? heapSizes(series, profile) : undefined;
        const baseHeap = heap && heapSizes(base, profile.base);
        const highest = Math.max(
            highestInSight(series.times, series.totals),
            base ? highestInSight(base.times, base.totals) : 0,
            ...[heap, baseHeap].map((line) => (line ? highestInSight(line.times, line.values) : 0)),
        );
        const isRunsPeak = series.totals[series.peak ?? 0] === profile.peak?.value;
        paintChart(this.plot, {
            ...{ run: series, unit, highest, highlighted, heap },
            selection: moments?.own,
            known: knownTimes(profile),
            caption: profile.base ? `After: ${profile.name}` : undefined,
            events: profile.events,
            markPeak: isLevel() && (!state.zoom || isRunsPeak),
            pointed: plot === this.plot ? index : undefined,
        });
        if (!base || !profile.base) return;
        paintChart(this.basePlot, {
            ...{ run: base, unit, highest, highlighted, heap: baseHeap },
            caption: `Before: ${profile.base.name}`,
            events: [],
            selection: moments?.base,
            known: knownTimes(profile.base),
            markPeak: isLevel() && !state.zoom,
            pointed: plot === this.basePlot ? index : undefined,
        });
    }

    /** @param {Chart["pointer"]} pointer */
    point(pointer) {
        this.pointer = pointer;
        this.paint();
    }

    /** The run that a plot shows, if it has any times. @param {Plot} plot */
    runOf(plot) {
        const run = plot === this.plot ? this.series : this.series?.base;
        return run?.times.length ? run : undefined;
    }

    /** @type {(plot: Plot, event: MouseEvent) => {run: Run, index: number, layer?: Layer} | undefined} */
    locate(plot, { offsetX, offsetY }) {
        const run = this.runOf(plot);
        if (!run) return undefined;
        const index = plot.nearestInSight(run.times, plot.timeAt(offsetX));
        return { run, index, layer: bandAt(plot, run, offsetX, offsetY) };
    }

    /** @type {(plot: Plot, event: PointerEvent) => void} */
    hover(plot, event) {
        const place = this.locate(plot, event);
        const series = this.series;
        if (!place || !series) return;
        const { run, index, layer } = place;
        const { unit } = series;
        const time = run.times[index];
        const sizes = heapSizes(run, run === series ? profile : profile.base);
        const heap = sizes?.values[nearestIndex(sizes.times, time)];
        const lines = run.layers.map((band) => {
            const label = h(
                "span.frame",
                {},
                swatch(bandColor(band) ?? "other"),
                named(h("span.name"), band.name),
            );
            return tooltipLine(label, amount(band.values[index], unit), band === layer);
        });
        const action = canSplit(layer)
            ? `split this band by its ${nextFrames()}`
            : "select this moment";
        this.point({ highlighted: layer?.key, plot, index });
        plot.canvas.style.cursor = canSplit(layer) ? "pointer" : "";
        showTooltip(
            event,
            tooltipLine(`At ${moment(time)}`, amount(run.totals[index], unit), true),
            heap !== undefined && tooltipLine("Heap size", amount(heap, unit)),
            h("hr"),
            ...lines.reverse(),
            !baked && h("p.note", {}, `Click to ${action}. Drag to select a range.`),
        );
    }

    /**
     * One of a plot's moments, for the state. The ticks of the base mean nothing there.
     * @type {(plot: Plot, run: Run, index: number, isAlone: boolean) => string}
     */
    momentOf(plot, run, index, isAlone) {
        if (plot === this.basePlot) return `${run.times[index]}`;
        return isAlone ? singleMomentAt(run, index) : momentAt(run, index);
    }

    /** @type {(plot: Plot, event: PointerEvent) => void} */
    click(plot, event) {
        const place = this.locate(plot, event);
        if (!place || !this.series) return;
        const { run, index, layer } = place;
        update({
            at: this.momentOf(plot, run, index, true),
            ...(canSplit(layer) && splitting(this.series, layer)),
        });
    }

    /** @type {(plot: Plot, event: MouseEvent) => void} */
    openMenu(plot, event) {
        const layer = this.locate(plot, event)?.layer;
        if (!canSplit(layer)) return;
        event.preventDefault();
        openFrameMenu(event, subjectOf(layer));
    }

    /** @type {(plot: Plot, from: number, to: number) => void} */
    selectRange(plot, from, to) {
        const run = this.runOf(plot);
        if (!run) return;
        const [first, last] = [from, to].map((time) => plot.nearestInSight(run.times, time));
        if (first === last) update({ at: this.momentOf(plot, run, last, true) });
        else
            update({
                from: from <= profile.axis_start ? "start" : this.momentOf(plot, run, first, false),
                to: this.momentOf(plot, run, last, false),
            });
    }

    /**
     * Moves the moment along the chart's times, or with Shift the end of a range.
     * @param {KeyboardEvent} event
     * @param {number} steps
     */
    step({ shiftKey, repeat }, steps) {
        const selection = this.selection.panel.data;
        const { series } = this;
        if (!series?.times.length || !selection) return;
        const { times, ticks } = series;
        /** The state is ahead of the answer while keys come quickly. */
        const indexOf = (/** @type {string} */ wanted, /** @type {number} */ known) => {
            const index = ticks.findLastIndex(
                (tick, i) => wanted === `@${tick}` || wanted === `${times[i]}`,
            );
            return index < 0 ? nearestIndex(times, known) : index;
        };
        const last = indexOf(state.to || state.at, selection.time);
        const first = state.from ? indexOf(state.from, selection.from_time ?? 0) : last;
        const [start, end] = this.extendsLeft ? [last, first] : [first, last];
        // Several times may share a tick, so a step leaves from the nearest of them.
        const edge = steps > 0 ? ticks.lastIndexOf(ticks[end]) : ticks.indexOf(ticks[end]);
        const next = clamp(edge + steps, 0, times.length - 1);
        this.extendsLeft = next < start;
        const [from, to] = [Math.min(start, next), Math.max(start, next)].map((i) =>
            momentAt(series, i),
        );
        (repeat ? amend : update)(
            shiftKey && from !== to ? { from, to } : { at: singleMomentAt(series, next) },
        );
    }

    listenToKeys() {
        const bands = () => this.legend.querySelectorAll("button.band");
        const { canvas } = this.plot;
        canvas.tabIndex = 0;
        this.panel.content.onkeydown = onKeys({
            ArrowLeft: (event) => this.step(event, -1),
            ArrowRight: (event) => this.step(event, 1),
            PageUp: (event) => this.step(event, -10),
            PageDown: (event) => this.step(event, 10),
            ArrowDown: () => moveFocus(bands(), 1),
            ArrowUp: () => moveFocus(bands(), -1),
        });
        shortcut("Chart", "c", "Go to the chart", () => canvas.focus());
        listKeys("Chart", "← →", "Move the moment; with Shift, select a range");
        listKeys("Chart", "PgUp PgDn", "The same, ten steps at a time");
        listKeys("Chart", "↑ ↓", "Choose a band");
        listKeys("Chart", "Enter", "Split the band");
    }
}

export function createChart() {
    const { selection, panel } = new Chart();
    return h("section.card.chart", { ariaLabel: "Chart" }, selection.element, panel.element);
}
