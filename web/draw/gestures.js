/* The pointer on a plot: hovering, clicking, dragging along time, and zooming with the wheel. */

import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { amend, state, update } from "../core/state.js";
import { pannedBy, zoomedBy } from "../core/zoom.js";
import { hideTooltip } from "../parts/tooltip.js";

/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} Gestures
 * @property {(event: PointerEvent) => void} hover
 * @property {() => void} [leave]
 * @property {(event: PointerEvent) => void} [click]
 * @property {(from: number, to: number) => void} drag gets two times, the earlier first
 */

const DRAG_PIXELS = 5;
const WHEEL_PAUSE = 60; // milliseconds over which turns of the wheel are gathered

/**
 * @param {Plot} plot
 * @param {Gestures} gestures
 */
export function followPointer(plot, { hover, leave, click, drag }) {
    const { canvas } = plot;
    canvas.onpointermove = hover;
    canvas.onpointerleave = () => {
        hideTooltip();
        leave?.();
    };
    if (baked) return;
    canvas.onpointerdown = (press) => {
        if (press.button === 0) followPress(plot, press, { hover, click, drag });
    };
    followWheel(plot);
}

/** @type {(plot: Plot, press: PointerEvent, gestures: Gestures) => void} */
function followPress(plot, press, { hover, click, drag }) {
    const { canvas, edges } = plot;
    const band = h("div.drag-band", {
        style: { top: `${edges.top}px`, height: `${edges.bottom - edges.top}px` },
    });
    /** @param {PointerEvent} event */
    const stretchTo = (event) =>
        [press.offsetX, event.offsetX].map((x) => plot.timeAt(x)).sort((a, b) => a - b);

    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (event) => {
        if (!band.isConnected && Math.abs(event.offsetX - press.offsetX) < DRAG_PIXELS) return;
        const [left, right] = stretchTo(event).map((time) => plot.x(time));
        Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
        plot.element.append(band);
        hideTooltip();
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
        const [from, to] = stretchTo(event);
        const dragged = band.isConnected;
        band.remove();
        hideTooltip();
        Object.assign(canvas, { onpointermove: hover, onpointerup: null, onpointercancel: null });
        if (event.type === "pointercancel") return;
        if (dragged) drag(from, to);
        else click?.(event);
    };
}

/**
 * Ctrl with the wheel, or a pinch, zooms; scrolling sideways pans. Otherwise the page scrolls.
 * @param {Plot} plot
 */
function followWheel(plot) {
    let gathered = { x: 0, y: 0, waiting: false };
    /** @param {WheelEvent} event */
    const onWheel = (event) => {
        const zooming = event.ctrlKey || event.metaKey;
        if (!zooming && !(state.zoom && Math.abs(event.deltaX) > Math.abs(event.deltaY))) return;
        event.preventDefault();
        gathered.x += event.deltaX;
        gathered.y += event.deltaY;
        if (gathered.waiting) return;
        gathered.waiting = true;
        const pivot = plot.timeAt(event.offsetX);
        setTimeout(() => {
            const { x, y } = gathered;
            gathered = { x: 0, y: 0, waiting: false };
            const changes = zooming ? zoomedBy(2 ** (-y / 150), pivot) : pannedBy(x / 800);
            (state.zoom ? amend : update)(changes);
        }, WHEEL_PAUSE);
    };
    plot.canvas.addEventListener("wheel", onWheel, { passive: false });
}
