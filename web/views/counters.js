/* The garbage collector's figures over time, a small chart for each. */

import { h } from "../core/dom.js";
import { amount, moment, title } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { profile, selectionQuery } from "../core/profile.js";
import { update } from "../core/state.js";
import { paintSelection } from "../draw/bands.js";
import { paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot, nearestIndex } from "../draw/plot.js";
import { showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Counter, Summary } from "../core/types.js" */

const snapshotAt = (/** @type {number} */ time) => nearestIndex(profile.times, time);

/** A counter at the selected moment, or at both ends of the range. */
function reading(/** @type {Counter} */ { values, unit }, /** @type {Summary} */ selection) {
    const moments = [selection.from_time, selection.time].filter((t) => typeof t === "number");
    return moments.map((time) => amount(values[snapshotAt(time)], unit)).join(" → ");
}

/**
 * @param {Counter} counter
 * @param {() => Summary | undefined} selection
 */
function counterChart(counter, selection) {
    const { name, unit, values } = counter;
    const { times } = profile;
    const plot = new Plot({ left: 60, right: 8, top: 8, bottom: 26 });
    const value = h("b");
    const paint = () => {
        const summary = selection();
        if (!summary) return;
        value.textContent = reading(counter, summary);
        plot.begin(1.08 * values.reduce((a, b) => Math.max(a, b), 0));
        plot.drawValueAxis(unit);
        plot.clipped(() => {
            plot.fill(plot.area(times, values), "accent", 0.15);
            plot.stroke(plot.trace(times, values), "accent", 1.5);
        });
        plot.drawTimeAxis();
        paintSelection(plot, summary);
    };
    const indexAt = (/** @type {PointerEvent} */ event) => snapshotAt(plot.timeAt(event.offsetX));
    followPointer(plot, {
        hover: (event) => {
            const index = indexAt(event);
            showTooltip(
                event,
                tooltipLine(`At ${moment(times[index])}`, amount(values[index], unit), true),
            );
        },
        click: (event) => update({ at: `${times[indexAt(event)]}` }),
        drag: (from, to) =>
            update({ from: `${times[snapshotAt(from)]}`, to: `${times[snapshotAt(to)]}` }),
    });
    paintOnResize(plot.canvas, paint);
    plot.canvas.ariaLabel = `${title(name)} over time`;
    return {
        paint,
        element: h("figure", {}, h("figcaption", {}, `${title(name)} `, value), plot.element),
    };
}

/** @returns {import("../parts/tabs.js").View} */
export function createCounters() {
    const charts = profile.counters.map((counter) => counterChart(counter, () => panel.data));
    /** @type {Panel<Summary>} */
    const panel = new Panel(
        (ask) => ask("summary", selectionQuery()),
        () => {
            if (profile.times.length === 0) return "The profile has no snapshots.";
            return charts.forEach((chart) => chart.paint());
        },
    );
    panel.content.classList.add("counters");
    panel.content.append(...charts.map((chart) => chart.element));
    return { panel, controls: [h("span.note", {}, "For the whole program, whatever the filters")] };
}
