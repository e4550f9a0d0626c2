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
 * @param {number} index of the counter in the profile
 * @param {() => Summary | undefined} selection
 */
function counterChart(index, selection) {
    const { name, unit } = profile.counters[index];
    const plot = new Plot({ left: 60, right: 8, top: 8, bottom: 26 });
    const value = h("b");
    const paint = () => {
        const summary = selection();
        if (!summary) return;
        const { times } = profile;
        const { values } = profile.counters[index];
        value.textContent = reading(profile.counters[index], summary);
        plot.begin(1.08 * values.reduce((a, b) => Math.max(a, b), 0));
        plot.drawValueAxis(unit);
        plot.clipped(() => {
            plot.fill(plot.area(times, values), "accent", 0.15);
            plot.stroke(plot.trace(times, values), "accent", 1.5);
        });
        plot.drawTimeAxis();
        paintSelection(plot, summary);
    };
    const timeNear = (/** @type {number} */ time) => profile.times[snapshotAt(time)];
    followPointer(plot, {
        hover: (event) => {
            const snapshot = snapshotAt(plot.timeAt(event.offsetX));
            const text = amount(profile.counters[index].values[snapshot], unit);
            showTooltip(event, tooltipLine(`At ${moment(profile.times[snapshot])}`, text, true));
        },
        click: (event) => update({ at: `${timeNear(plot.timeAt(event.offsetX))}` }),
        drag: (from, to) => update({ from: `${timeNear(from)}`, to: `${timeNear(to)}` }),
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
    const charts = profile.counters.map((_, index) => counterChart(index, () => panel.data));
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
