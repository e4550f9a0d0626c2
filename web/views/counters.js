/* The garbage collector's figures over time, a small chart for each. */

import { h } from "../core/dom.js";
import { amount, moment, title } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { profile, selectionQuery } from "../core/profile.js";
import { update } from "../core/state.js";
import { paintSelection } from "../draw/bands.js";
import { paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot, highestInSight, nearestIndex } from "../draw/plot.js";
import { showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Summary } from "../core/types.js" */

const snapshotAt = (/** @type {number} */ time) => nearestIndex(profile.times, time);

/** @typedef {{times: number[], values: number[]}} Line */

/**
 * A counter at the selected moment, or at both ends of the range. Between two snapshots it is that
 * of the earlier, as for every other figure.
 * @type {(line: Line, moments: (number | null | undefined)[], unit: string) => string}
 */
function reading({ times, values }, moments, unit) {
    const texts = moments
        .filter((at) => typeof at === "number")
        .map((at) => times.findLastIndex((time) => time <= at))
        .map((index) => (index < 0 ? "unknown" : amount(values[index], unit)));
    return texts.join(" → ");
}

/** @type {(name: string) => Line | undefined} */
function baseLine(name) {
    const counter = profile.base?.counters.find((other) => other.name === name);
    if (!counter || !profile.base?.times.length) return undefined;
    return { times: profile.base.times, values: counter.values };
}

/**
 * @param {number} index of the counter in the profile
 * @param {() => Summary | undefined} selection
 */
function counterChart(index, selection) {
    const { name, unit } = profile.counters[index];
    const plot = new Plot({ left: 60, right: 8, top: 8, bottom: 26 });
    const value = h("b");
    const before = h("span.note");
    const paint = () => {
        const summary = selection();
        if (!summary) return;
        const { times } = profile;
        const { values } = profile.counters[index];
        const base = baseLine(name);
        value.textContent = reading({ times, values }, [summary.from_time, summary.time], unit);
        if (profile.base) {
            const moments = [summary.old_from_time, summary.old_time];
            before.textContent = `${base ? reading(base, moments, unit) : "unknown"} before, now`;
        }
        const baseHighest = base ? highestInSight(base.times, base.values) : 0;
        plot.begin(1.08 * Math.max(highestInSight(times, values), baseHighest));
        plot.drawValueAxis(unit);
        plot.clipped(() => {
            plot.fill(plot.area(times, values), "accent", 0.15);
            plot.stroke(plot.trace(times, values), "accent", 1.5);
            if (base) plot.stroke(plot.trace(base.times, base.values), "text", 1.5, [5, 4]);
        });
        plot.drawTimeAxis();
        paintSelection(plot, summary);
    };
    const timeNear = (/** @type {number} */ time) => profile.times[snapshotAt(time)];
    followPointer(plot, {
        hover: (event) => {
            const snapshot = snapshotAt(plot.timeAt(event.offsetX));
            const text = amount(profile.counters[index].values[snapshot], unit);
            const time = profile.times[snapshot];
            const base = baseLine(name);
            showTooltip(
                event,
                tooltipLine(`At ${moment(time)}`, text, true),
                base && tooltipLine("Before", reading(base, [time], unit)),
            );
        },
        click: (event) => update({ at: `${timeNear(plot.timeAt(event.offsetX))}` }),
        drag: (from, to) => update({ from: `${timeNear(from)}`, to: `${timeNear(to)}` }),
    });
    paintOnResize(plot.canvas, paint);
    plot.canvas.ariaLabel = `${title(name)} over time`;
    return {
        paint,
        element: h(
            "figure",
            {},
            h("figcaption", {}, h("span", {}, `${title(name)} `), before, value),
            plot.element,
        ),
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
    const dashed = profile.base ? `; dashed is ${profile.base.name}` : "";
    const note = h("span.note", {}, `For the whole program, whatever the filters${dashed}`);
    return { panel, controls: [note] };
}
