/* A canvas with time running to the right: its scales, axes and lines. */

import { clamp, h } from "../core/dom.js";
import { axisAmount, axisTime, timeTitle } from "../core/format.js";
import { ink } from "../core/theme.js";
import { visibleTimes } from "../core/zoom.js";
import { prepare } from "./canvas.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Edges */

/** The smallest of 1, 2 and 5 times a power of ten that is at least `least`. */
function roundStep(/** @type {number} */ least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * The index of the time nearest to `time`.
 * @param {number[]} times rising
 * @param {number} time
 */
export function nearestIndex(times, time) {
    const after = times.findIndex((candidate) => candidate >= time);
    if (after <= 0) return after < 0 ? times.length - 1 : 0;
    return time - times[after - 1] < times[after] - time ? after - 1 : after;
}

/**
 * The highest point of a line within the visible stretch, which may be where it enters or leaves.
 * @param {number[]} times rising
 * @param {number[]} values
 */
export function highestInSight(times, values) {
    const [start, end] = visibleTimes();
    let highest = 0;
    times.forEach((time, i) => {
        if (time >= start && time <= end) highest = Math.max(highest, values[i]);
        for (const edge of [start, end]) {
            if (i === 0 || edge <= times[i - 1] || edge >= time) continue;
            const along = (edge - times[i - 1]) / (time - times[i - 1]);
            highest = Math.max(highest, values[i - 1] + along * (values[i] - values[i - 1]));
        }
    });
    return highest;
}

export class Plot {
    canvas = h("canvas", { role: "img" });
    element = h("div.plot", {}, this.canvas);
    context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    /** Of the area inside the axes. @type {Edges} */
    edges = { left: 0, right: 0, top: 0, bottom: 0 };
    start = 0;
    end = 1;
    highest = 1;
    #margins;

    /** @param {Edges} margins */
    constructor(margins) {
        this.#margins = margins;
    }

    /**
     * Clears the canvas, and sets the scales.
     * @param {number} highest the value at the top edge
     */
    begin(highest) {
        const { width, height } = prepare(this.canvas);
        const { left, right, top, bottom } = this.#margins;
        this.edges = { left, right: width - right, top, bottom: height - bottom };
        [this.start, this.end] = visibleTimes();
        this.highest = Math.max(1, highest);
    }

    /** @param {number} time */
    x(time) {
        const { left, right } = this.edges;
        return left + ((time - this.start) / (this.end - this.start)) * (right - left);
    }

    /** @param {number} value */
    y(value) {
        const { top, bottom } = this.edges;
        return bottom - (value / this.highest) * (bottom - top);
    }

    /** @param {number} x */
    timeAt(x) {
        const { left, right } = this.edges;
        return this.start + clamp((x - left) / (right - left), 0, 1) * (this.end - this.start);
    }

    /** @param {number} time */
    shows(time) {
        return time >= this.start && time <= this.end;
    }

    /**
     * The index of the time nearest to `time`, of those in sight if there are any.
     * @param {number[]} times rising
     * @param {number} time
     */
    nearestInSight(times, time) {
        const index = nearestIndex(times, time);
        if (this.shows(times[index])) return index;
        const inward = times[index] < this.start ? index + 1 : index - 1;
        return this.shows(times[inward]) ? inward : index;
    }

    /**
     * @param {string} text
     * @param {number} x
     * @param {number} y
     * @param {CanvasTextAlign} align
     */
    label(text, x, y, align, color = "muted") {
        this.context.fillStyle = ink(color);
        this.context.textAlign = align;
        this.context.fillText(text, x, y);
    }

    /**
     * A sharp vertical line.
     * @param {number} x
     * @param {number} top
     * @param {number} bottom
     * @param {string} color
     */
    rule(x, top, bottom, color) {
        this.context.fillStyle = ink(color);
        this.context.fillRect(Math.round(x), top, 1, bottom - top);
    }

    /** @param {string} unit */
    drawValueAxis(unit) {
        const { left, right, top, bottom } = this.edges;
        const step = Math.max(1, roundStep((this.highest * 30) / Math.max(30, bottom - top)));
        for (let value = 0; value <= this.highest; value += step) {
            const y = Math.round(this.y(value));
            this.context.fillStyle = ink("grid");
            this.context.fillRect(left, y, right - left, 1);
            this.label(axisAmount(value, this.highest, unit), left - 8, y, "right");
        }
    }

    drawTimeAxis() {
        const { left, right, bottom } = this.edges;
        const step = roundStep(((this.end - this.start) * 80) / Math.max(80, right - left));
        const titleStart = right - this.context.measureText(timeTitle()).width;
        this.context.fillStyle = ink("border-strong");
        this.context.fillRect(left, bottom, right - left, 1);
        const first = Math.ceil(this.start / step);
        for (let i = 0; i <= Math.floor(this.end / step) - first; i++) {
            const x = this.x((first + i) * step);
            const text = axisTime((first + i) * step, this.end);
            this.rule(x, bottom, bottom + 5, "border-strong");
            if (x + this.context.measureText(text).width / 2 + 10 < titleStart)
                this.label(text, x, bottom + 17, "center");
        }
        this.label(timeTitle(), right, bottom + 17, "right", "text");
    }

    /**
     * Runs `draw` with the canvas clipped to the visible stretch of time.
     * @param {() => void} draw
     */
    clipped(draw) {
        const { left, right, bottom } = this.edges;
        this.context.save();
        this.context.beginPath();
        this.context.rect(left, 0, right - left, bottom);
        this.context.clip();
        draw();
        this.context.restore();
    }

    /**
     * A path through the values; a single one gets some width.
     * @param {number[]} times
     * @param {number[]} values
     */
    trace(times, values) {
        const path = new Path2D();
        if (times.length === 1) path.moveTo(this.x(times[0]) - 12, this.y(values[0]));
        times.forEach((time, i) => path.lineTo(this.x(time), this.y(values[i])));
        return path;
    }

    /**
     * The area between that path and the time axis.
     * @param {number[]} times
     * @param {number[]} values
     */
    area(times, values) {
        const path = this.trace(times, values);
        path.lineTo(this.x(times[times.length - 1]), this.edges.bottom);
        path.lineTo(this.x(times[0]) - (times.length === 1 ? 12 : 0), this.edges.bottom);
        return path;
    }

    /**
     * @param {Path2D} path
     * @param {string} color
     * @param {number} width
     * @param {number[]} dashes
     */
    stroke(path, color, width, dashes = []) {
        this.context.strokeStyle = ink(color);
        this.context.lineWidth = width;
        this.context.lineJoin = "round";
        this.context.setLineDash(dashes);
        this.context.stroke(path);
    }

    /**
     * @param {Path2D} path
     * @param {string} color
     */
    fill(path, color, opacity = 1) {
        this.context.fillStyle = ink(color);
        this.context.globalAlpha = opacity;
        this.context.fill(path);
        this.context.globalAlpha = 1;
    }
}
