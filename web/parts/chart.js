/* The stacked chart with its legend, and what the pointer and the keys do in it. */

import { baked } from "../core/baked.js";
import { clamp, fill, h, moveFocus, onKeys } from "../core/dom.js";
import { amount, moment, title } from "../core/format.js";
import { Panel } from "../core/panel.js";
import {
    currentMetric,
    isFrame,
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
import { paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot, nearestIndex } from "../draw/plot.js";
import { attachMenu, frameLabel, openFrameMenu, swatch } from "./frames.js";
import { createSelection } from "./selection.js";
import { listKeys, shortcut } from "./shortcuts.js";
import { showTooltip, tooltipLine } from "./tooltip.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Layer, Series } from "../core/types.js" */

/** @type {(layer: Layer | undefined) => layer is Layer} */
const canSplit = (layer) => !baked && layer !== undefined && isFrame(layer);

/** @type {(series: Series, layer: Layer) => Changes} */
const splitting = ({ path }, layer) => ({ path: [...path, layer].map((group) => group.key) });

/**
 * One of a series' moments, for the state. It is a time, which keeps its meaning as the file grows.
 * A time stands for the last tick that has it, though, so an earlier one needs its number.
 * @type {(series: Series, index: number) => string}
 */
function momentAt({ times, ticks }, index) {
    const last = times.lastIndexOf(times[index]);
    return ticks[last] === ticks[index] ? `${times[index]}` : `@${ticks[index]}`;
}

/**
 * The same for a moment by itself. Blocks may have been freed within the peak's microsecond.
 * @type {(series: Series, index: number) => string}
 */
function singleMomentAt(series, index) {
    const isPeak = isLevel() && index === series.peak && index < series.times.length - 1;
    return isPeak && profile.traits.has_blocks
        ? `@${series.ticks[index]}`
        : momentAt(series, index);
}

/**
 * The heap's size at each of the profile's times, if that goes with these bands.
 * @param {Series} series
 */
function heapSizes({ heap_line }) {
    return profile.counters.find((counter) => counter.name === heap_line?.counter)?.values;
}

/** @param {Series} series */
function heapLegend({ heap_line, unit }) {
    if (!heap_line) return null;
    if (heap_line.drawn) return h("li.heap", {}, h("span.swatch"), "Heap size");
    return h("li.heap", {}, `The heap reaches ${amount(heap_line.peak, unit)}`);
}

class Chart {
    plot = new Plot({ left: 60, right: 8, top: 22, bottom: 26 });
    legend = h("ul.legend", { ariaLabel: "Bands" });
    selection = createSelection(() => this.paint());
    /** @type {Panel<Series | null>} */
    panel = new Panel(
        async (ask) =>
            isWholeRun() || isOneMoment()
                ? null
                : ask("series", { ...stacksQuery(), ...zoomQuery(), limit: BAND_COUNT }),
        (series) => this.draw(series),
    );
    /** @type {{highlighted?: Layer, pointed?: number}} */
    pointer = {};
    /** Whether the keys move the start of the range, not its end. */
    extendsLeft = false;
    /** The series that the legend is for. @type {Series | undefined} */
    listed;

    constructor() {
        const { canvas, element } = this.plot;
        this.panel.content.append(element, this.legend);
        canvas.oncontextmenu = (event) => this.openMenu(event);
        paintOnResize(canvas, () => this.paint());
        followPointer(this.plot, {
            hover: (event) => this.hover(event),
            leave: () => this.point({}),
            click: (event) => this.click(event),
            drag: (from, to) => this.selectRange(from, to),
        });
        if (!baked) this.listenToKeys();
        watch(() => this.panel.refresh());
    }

    /** The series, while it is on the screen. */
    get series() {
        return this.panel.content.hidden ? undefined : (this.panel.data ?? undefined);
    }

    /** @param {Series | null} series */
    draw(series) {
        const name = title(currentMetric().name);
        if (isOneMoment()) return "There is only one heap snapshot, so there is no chart.";
        if (!series) return `${name}: counted over the whole run only, so there is no chart.`;
        if (series.times.length === 0) return "There is no snapshot to draw.";
        if (series.layers.length === 0) return "No stack has a value in this stretch of time.";
        if (series !== this.listed) this.listBands(series);
        this.plot.canvas.ariaLabel = `${name} over time, stacked`;
        this.paint();
        return undefined;
    }

    /** @param {Series} series */
    listBands(series) {
        this.listed = series;
        this.pointer = {};
        assignColors(series.layers);
        fill(
            this.legend,
            state.path.length > 0 && h("li.note", {}, title(nextFrames())),
            heapLegend(series),
            ...series.layers.map((layer) => this.legendEntry(series, layer)).reverse(),
        );
    }

    /** @type {(series: Series, layer: Layer) => HTMLElement} */
    legendEntry(series, layer) {
        const label = isFrame(layer)
            ? frameLabel(layer, false)
            : h("span.frame", {}, swatch("other"), layer.name);
        const entry = h("li");
        const onclick = () => update(splitting(series, layer));
        entry.append(
            canSplit(layer)
                ? h("button.band", { onclick, dataset: { focus: layer.key } }, label)
                : label,
        );
        entry.append(attachMenu(entry, layer) ?? "");
        for (const type of ["pointerenter", "focusin"])
            entry.addEventListener(type, () => this.point({ highlighted: layer }));
        for (const type of ["pointerleave", "focusout"])
            entry.addEventListener(type, () => this.point({}));
        return entry;
    }

    paint() {
        const series = this.series;
        if (!series) return;
        const selection = this.selection.panel.data;
        const markPeak =
            isLevel() && (!state.zoom || series.totals[series.peak] === profile.peak?.value);
        const heap = series.heap_line?.drawn ? heapSizes(series) : undefined;
        paintChart(this.plot, { series, selection, markPeak, heap, ...this.pointer });
    }

    /** @param {Chart["pointer"]} pointer */
    point(pointer) {
        this.pointer = pointer;
        this.paint();
    }

    /** @param {MouseEvent} event */
    locate({ offsetX, offsetY }) {
        const series = /** @type {Series} */ (this.series);
        const index = nearestIndex(series.times, this.plot.timeAt(offsetX));
        return { series, index, layer: bandAt(this.plot, series, offsetX, offsetY) };
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const { series, index, layer } = this.locate(event);
        const { times, totals, unit } = series;
        const heap = heapSizes(series)?.[nearestIndex(profile.times, times[index])];
        const lines = series.layers.map((band) => {
            const label = h(
                "span.frame",
                {},
                swatch(bandColor(band) ?? "other"),
                h("span.name", {}, band.name),
            );
            return tooltipLine(label, amount(band.values[index], unit), band === layer);
        });
        const action = canSplit(layer)
            ? `split this band by its ${nextFrames()}`
            : "select this moment";
        this.point({ highlighted: layer, pointed: index });
        this.plot.canvas.style.cursor = canSplit(layer) ? "pointer" : "";
        showTooltip(
            event,
            tooltipLine(`At ${moment(times[index])}`, amount(totals[index], unit), true),
            heap !== undefined && tooltipLine("Heap size", amount(heap, unit)),
            h("hr"),
            ...lines.reverse(),
            !baked && h("p.note", {}, `Click to ${action}. Drag to select a range.`),
        );
    }

    /** @param {PointerEvent} event */
    click(event) {
        const { series, index, layer } = this.locate(event);
        update({
            at: singleMomentAt(series, index),
            ...(canSplit(layer) && splitting(series, layer)),
        });
    }

    /** @param {MouseEvent} event */
    openMenu(event) {
        const { layer } = this.locate(event);
        if (!canSplit(layer)) return;
        event.preventDefault();
        openFrameMenu(event, layer);
    }

    /** @type {(from: number, to: number) => void} */
    selectRange(from, to) {
        const series = /** @type {Series} */ (this.series);
        const { times } = series;
        const [first, last] = [nearestIndex(times, from), nearestIndex(times, to)];
        if (first === last) update({ at: singleMomentAt(series, last) });
        else
            update({
                from: from <= profile.axis_start ? "start" : momentAt(series, first),
                to: momentAt(series, last),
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
        if (!series || !selection) return;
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
