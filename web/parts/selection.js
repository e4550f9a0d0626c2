/* The line above the chart: what is selected, its total, and the ways to change the moment. */

import { baked, bakedMoment, bakedMoments } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import { exact, moment, title, valueIn } from "../core/format.js";
import { Panel } from "../core/panel.js";
import {
    currentMetric,
    isHeapProfile,
    isInverted,
    isLevel,
    isOneMoment,
    isWholeRun,
    nextFrames,
    profile,
    selectionQuery,
} from "../core/profile.js";
import { cleared, state, update, watch } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { zoomedTo } from "../core/zoom.js";
import { link, segmented, zoomButtons } from "./controls.js";
import { breadcrumbs } from "./frames.js";
import { shortcut } from "./shortcuts.js";

/** @import { Summary } from "../core/types.js" */

/** "peak" or "end" if that is the moment, by choice or by default. */
function preset() {
    if (state.from || state.to || state.snapshot) return "";
    if (baked) return bakedMoment(currentMetric().name, state.at);
    return state.at || (isLevel() && !profile.base ? "peak" : "end");
}

/** @param {Summary} summary */
function momentText(summary) {
    if (isOneMoment()) return "in the heap snapshot";
    if (isWholeRun() || (!isLevel() && preset() === "end")) return "over the whole run";
    if (typeof summary.from_time === "number")
        return `between ${moment(summary.from_time)} and ${moment(summary.time)}`;
    const word = isLevel() ? "at" : "up to";
    const name = ["peak", "end"].includes(preset()) ? `the ${preset()}, ` : "";
    return `${word} ${name}${moment(summary.time)}`;
}

/** @param {Summary} summary */
function heading(summary) {
    const { total, unit, difference } = summary;
    const style = { color: `var(--${difference && total ? `${signColor(total)}-text` : "text"})` };
    return h(
        "h2",
        {},
        `${title(summary.metric)} `,
        h("b.total", { title: exact(total, unit), style }, valueIn(total, summary)),
        h(
            "span.moment",
            {},
            ` ${momentText(summary)}`,
            profile.base && `, against ${profile.base.name}`,
        ),
    );
}

/** @param {Summary} summary */
function rangeLinks({ from_time: from, time: to }) {
    if (baked || typeof from !== "number") return null;
    const allocatedThen = { allocated: `${from}..${to}`, metric: "", at: "end" };
    return h(
        "div.range-links",
        {},
        link(zoomedTo(from, to), "Zoom to this range"),
        profile.traits.has_blocks && link(allocatedThen, "Allocated in it and never freed"),
        link(cleared(["from", "to"]), "Clear the range"),
    );
}

/** @param {Summary} summary */
function pathLinks({ path }) {
    if (baked || path.length === 0) return null;
    return h(
        "nav.path",
        { ariaLabel: "Path" },
        breadcrumbs("Everything", path, (keys) => ({ path: keys }), isInverted() ? "→" : "←"),
        h("span.note", {}, `split by its ${nextFrames()}`),
    );
}

function presetButtons() {
    const names = isHeapProfile() ? ["peak", "end"] : ["end"];
    const options = names.map((name) => {
        const press = () => update({ at: name });
        const description = isHeapProfile() ? `Select the ${name}` : "Select the whole run";
        shortcut("Time", name[0], description, press);
        const text = isHeapProfile() ? title(name) : "Whole run";
        return {
            text,
            title: `${description} (${name[0]})`,
            pressed: () => preset() === name,
            press,
        };
    });
    return segmented("Moment", options);
}

/**
 * @param {() => void} onAnswer
 * @returns {{element: HTMLElement, panel: Panel<Summary>}}
 */
export function createSelection(onAnswer) {
    const below = h("div.selection-links");
    /** @type {Panel<Summary>} */
    const panel = new Panel(
        (ask) => ask("summary", selectionQuery()),
        (summary) => {
            fill(panel.content, heading(summary));
            fill(below, pathLinks(summary), rangeLinks(summary));
            onAnswer();
        },
    );
    const zoom = baked ? null : zoomButtons(() => (state.at ? panel.data?.time : undefined));
    const buttons = h("div.bar", {}, presetButtons(), zoom);
    watch(() => {
        const isFixed = isWholeRun() || isOneMoment();
        buttons.hidden = baked ? bakedMoments(currentMetric().name).length < 2 : isFixed;
        panel.refresh();
    });
    if (!baked) {
        shortcut("Time", "z", "Zoom to the selected range", () => {
            const summary = panel.data;
            if (typeof summary?.from_time === "number")
                update(zoomedTo(summary.from_time, summary.time));
        });
        shortcut("Query", "Backspace", "Go one step back up the path", () =>
            update(
                state.view === "flame" && state.box.length > 0
                    ? { box: state.box.slice(0, -1) }
                    : { path: state.path.slice(0, -1) },
            ),
        );
    }
    return {
        element: h("div.selection", {}, h("div.bar", {}, panel.element, buttons), below),
        panel,
    };
}
