/* Where the memory is: a recorded process's size over time, in its parts. */

import { fill, h } from "../core/dom.js";
import { amount, moment, title } from "../core/format.js";
import { allOf, metricInRole, profile, watchProfile } from "../core/profile.js";
import { state, update, watch } from "../core/state.js";
import { oncePerFrame, paintOnResize } from "../draw/canvas.js";
import { followPointer } from "../draw/gestures.js";
import { Plot, nearestIndex } from "../draw/plot.js";
import { link } from "./controls.js";
import { swatch } from "./frames.js";
import { showTooltip, tooltipLine } from "./tooltip.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Footprint, FootprintPart } from "../core/types.js" */

/** @type {Record<string, string>} */
const COLORS = { live: "band-0", heap: "band-4", native: "band-1", unaccounted: "other" };
/** The role of the metric that has a part's stacks. @type {Record<string, string>} */
const ROLES = { live: "live-memory", native: "native-memory" };

/**
 * What shows the stacks of a part, if it has any.
 * @param {FootprintPart | undefined} part
 * @returns {Changes | undefined}
 */
function stacksOf(part) {
    const role = part && ROLES[part.key];
    const metric = role ? metricInRole(role) : undefined;
    return metric && { ...allOf(metric), zoom: state.zoom };
}

/** The upper edge of each part, the lowest first. */
function upperEdges(/** @type {Footprint} */ { parts }) {
    let sums = profile.times.map(() => 0);
    return parts.map(({ values }) => (sums = sums.map((sum, i) => sum + values[i])));
}

/** @type {(plot: Plot, footprint: Footprint) => void} */
function paint(plot, footprint) {
    const edges = upperEdges(footprint);
    plot.begin(1.08 * edges[edges.length - 1][footprint.largest]);
    plot.drawValueAxis("bytes");
    plot.clipped(() => {
        for (let i = edges.length - 1; i >= 0; i--)
            plot.fill(plot.area(profile.times, edges[i]), COLORS[footprint.parts[i].key]);
    });
    plot.drawTimeAxis();
}

/** @type {(plot: Plot, footprint: Footprint, event: MouseEvent) => {index: number, part?: FootprintPart}} */
function locate(plot, footprint, { offsetX, offsetY }) {
    const index = nearestIndex(profile.times, plot.timeAt(offsetX));
    const inside = upperEdges(footprint).findIndex((edge) => plot.y(edge[index]) <= offsetY);
    return { index, part: footprint.parts[inside] };
}

const label = (/** @type {FootprintPart} */ { key, name }) =>
    h("span.frame", {}, swatch(COLORS[key]), h("span.name", {}, title(name)));

/** @type {(plot: Plot, footprint: Footprint, event: PointerEvent) => void} */
function hover(plot, footprint, event) {
    const { index, part } = locate(plot, footprint, event);
    const size = footprint.parts.reduce((sum, { values }) => sum + values[index], 0);
    const lines = footprint.parts.map((each) =>
        tooltipLine(label(each), amount(each.values[index], "bytes"), each === part),
    );
    plot.canvas.style.cursor = stacksOf(part) ? "pointer" : "";
    showTooltip(
        event,
        tooltipLine(`Resident at ${moment(profile.times[index])}`, amount(size, "bytes"), true),
        h("hr"),
        ...lines.reverse(),
        part && h("p.note", {}, `${title(part.name)}: ${part.description}.`),
        stacksOf(part) && h("p.note", {}, "Click to see what allocated it."),
    );
}

/** @type {(footprint: Footprint, part: FootprintPart) => HTMLElement} */
function legendEntry({ largest }, part) {
    const changes = stacksOf(part);
    const content = [label(part), h("b", {}, amount(part.values[largest], "bytes"))];
    const entry = changes
        ? link({ ...changes, zoom: "", at: `${profile.times[largest]}` }, ...content)
        : h("span", {}, ...content);
    entry.title = title(part.description);
    entry.dataset.focus = part.key;
    return h("li", {}, entry);
}

export function createFootprint() {
    if (!profile.traits.watches_process) return null;
    const plot = new Plot({ left: 60, right: 8, top: 8, bottom: 26 });
    plot.canvas.ariaLabel = "Resident size over time, in its parts";
    const legend = h("ul.parts", { ariaLabel: "Parts of the resident size" });
    const note = h("p.note");
    const section = h(
        "section.card.footprint",
        { ariaLabel: "Where the memory is" },
        h("h2", {}, "Where the memory is", profile.base && ` in ${profile.name}`),
        plot.element,
        legend,
        note,
    );

    const repaint = () => profile.footprint && paint(plot, profile.footprint);
    watchProfile(() => {
        const { footprint, times } = profile;
        section.hidden = !footprint;
        if (!footprint) return;
        fill(
            legend,
            h("li.note", {}, `At its largest, at ${moment(times[footprint.largest])}`),
            ...footprint.parts.map((part) => legendEntry(footprint, part)).reverse(),
        );
        note.textContent = footprint.note;
        note.hidden = !footprint.note;
        repaint();
    });
    watch(oncePerFrame(repaint));
    paintOnResize(plot.canvas, repaint);

    const timeNear = (/** @type {number} */ time) =>
        `${profile.times[nearestIndex(profile.times, time)]}`;
    followPointer(plot, {
        hover: (event) => profile.footprint && hover(plot, profile.footprint, event),
        click: (event) => {
            if (!profile.footprint) return;
            const { index, part } = locate(plot, profile.footprint, event);
            update({ ...stacksOf(part), at: `${profile.times[index]}` });
        },
        drag: (from, to) => update({ from: timeNear(from), to: timeNear(to) }),
    });
    return section;
}
