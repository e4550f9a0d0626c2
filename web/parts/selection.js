/* The line above the chart: what is selected, its total, and the ways to change the moment. */

import { get } from "../core/api.js";
import { baked, bakedMoment, bakedMoments } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import { amount, change, exact, moment, title, valueIn } from "../core/format.js";
import { momentsOf } from "../core/moments.js";
import { Panel } from "../core/panel.js";
import {
    NARROWING,
    comparesGrowth,
    currentMetric,
    isHeapProfile,
    isInverted,
    isLevel,
    isOfHolders,
    isOneMoment,
    isWholeRun,
    nextFrames,
    profile,
    selectionQuery,
    stacksQuery,
} from "../core/profile.js";
import { amend, cleared, state, stateAfter, update, watch } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { whileBusy } from "../core/trying.js";
import { zoomedTo } from "../core/zoom.js";
import { link, segmented, zoomButtons } from "./controls.js";
import { breadcrumbs } from "./frames.js";
import { announceTask } from "./notices.js";
import { shortcut } from "./shortcuts.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Ask, Summary } from "../core/types.js" */

/** @typedef {Summary & {isOwnPeak: boolean}} Selection */

/** Whether the selection's peak is that of the profile. */
function peakIsKnown() {
    if (profile.base || NARROWING.some((name) => state[name].length > 0)) return false;
    return currentMetric() === profile.metrics[0];
}

/** "peak" or "end" if that is the moment, by choice or by default. */
function preset() {
    if (state.from || state.to || state.snapshot) return "";
    if (baked) return bakedMoment(currentMetric().name, state.at);
    if (state.at === `@${profile.peak?.tick}` && peakIsKnown()) return "peak";
    return state.at || (isLevel() && !profile.base ? "peak" : "end");
}

/** Drilling down does not move "peak", but the chart then shows a part, which has its own. */
const hasOwnPeak = () => !baked && state.path.length > 0 && isLevel();

/**
 * The changes that keep the present moment where it is, though a new filter may have another peak.
 * Two runs have a peak each, which no one moment can stand for.
 * @param {Summary} summary
 * @returns {Changes}
 */
export function pinnedMoment({ tick, from_tick }) {
    if (profile.base || isWholeRun()) return {};
    if (preset() === "peak") return { at: `@${tick}` };
    if (state.from === "peak") return { from: `@${from_tick}`, to: state.to };
    return state.to === "peak" ? { to: `@${tick}` } : {};
}

/**
 * Makes some changes, and selects the moment at which the stacks that are then selected are largest.
 * The state gets its tick, because "largest" would be another moment for each row that is opened.
 * @param {Changes} changes
 * @param {(changes: Changes) => void} apply
 */
export function selectLargest(changes = {}, apply = update) {
    const task = async () => {
        const { tick } = await get("summary", {
            ...stacksQuery(stateAfter(changes)),
            at: "largest",
        });
        apply({ ...changes, at: `@${tick}` });
    };
    announceTask("Finding the peak", whileBusy(task));
}

/** @type {(ask: Ask) => Promise<Selection>} */
async function load(ask) {
    const mayBePeak = hasOwnPeak() && state.at.startsWith("@");
    const [summary, peak] = await Promise.all([
        ask("summary", selectionQuery()),
        mayBePeak ? ask("summary", { ...stacksQuery(), at: "largest" }) : undefined,
    ]);
    return { ...summary, isOwnPeak: summary.tick === peak?.tick };
}

/** @param {Selection} summary */
function momentText(summary) {
    if (isOneMoment()) return "in the heap snapshot";
    if (isWholeRun() || (!isLevel() && preset() === "end")) return "over the whole run";
    const word = isLevel() ? "at" : "up to";
    const isPreset = ["peak", "end"].includes(preset());
    if (profile.base && isPreset) return `${word} the ${preset()} of each run`;
    /** @type {(moments: import("../core/moments.js").Moments) => string} */
    const when = ({ time, from_time }) =>
        typeof from_time === "number"
            ? `between ${moment(from_time)} and ${moment(time)}`
            : `${word} ${moment(time)}`;
    const { own, base } = momentsOf(summary);
    if (base && when(base) !== when(own)) return `${when(own)}, against the base ${when(base)}`;
    if (base || typeof own.from_time === "number") return when(own);

    const time = moment(summary.time);
    if (summary.isOwnPeak) return `at its peak, ${time}`;
    if (preset() === "peak" && summary.path.length > 0)
        return `${word} ${time}, when the whole is at its peak`;
    return isPreset ? `${word} the ${preset()}, ${time}` : `${word} ${time}`;
}

/** @param {Selection} summary */
function heading(summary) {
    const { total, unit, difference, old_total: before = 0 } = summary;
    const name = `${title(summary.metric)} `;
    if (summary.unknown)
        return h(
            "h2",
            {},
            name,
            h("b.total", {}, "unknown"),
            h("span.moment", {}, " without a snapshot"),
        );
    const style = { color: `var(--${difference && total ? `${signColor(total)}-text` : "text"})` };
    const inBase = profile.base ? ` in ${profile.base.name}` : "";
    const ends = comparesGrowth()
        ? `: a change of ${change(before + total, unit)}, against ${change(before, unit)}${inBase}`
        : `: from ${amount(before, unit)}${inBase} to ${amount(before + total, unit)}`;
    return h(
        "h2",
        {},
        name,
        h("b.total", { title: exact(total, unit), style }, valueIn(total, summary)),
        h("span.moment", {}, ` ${momentText(summary)}`),
        difference && h("span.ends", {}, ends),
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

/** Says what the first screen leaves out, and has the one step to it. */
function ownCodeNote() {
    if (baked || !state["user-code"] || isOfHolders(currentMetric())) return null;
    const showAll = link({ "user-code": "" }, "Show all code");
    showAll.dataset.focus = "all code";
    return h(
        "p.note.own-code",
        {},
        "Only your code is shown. A library's cost counts where your code calls it. ",
        showAll,
    );
}

/** The filter on lifetimes cannot know how long a block would still have lived. */
function lifetimeNote() {
    const text = "A block that was never freed passes the filter by its age at the end of the run.";
    return Boolean(state.lifetime) && h("p.note", {}, text);
}

function presetButtons() {
    const names = isHeapProfile() ? ["peak", "end"] : ["end"];
    const options = names.map((name) => {
        const isOwnPeak = () => name === "peak" && hasOwnPeak();
        const press = () => (isOwnPeak() ? selectLargest() : update({ at: name }));
        const description = isHeapProfile() ? `Select the ${name}` : "Select the whole run";
        shortcut("Time", name[0], description, press);
        const text = isHeapProfile() ? title(name) : "Whole run";
        return {
            text,
            title: `${description} (${name[0]})`,
            pressed: () => preset() === name && !isOwnPeak(),
            press,
        };
    });
    return segmented("Moment", options);
}

/**
 * The time to zoom in on: the moment, or the middle of the range. A whole run has none.
 * @param {Summary | undefined} summary
 */
function centreOf(summary) {
    if (!summary || (!isLevel() && preset() === "end")) return undefined;
    return ((summary.from_time ?? summary.time) + summary.time) / 2;
}

/**
 * @param {() => void} onAnswer
 * @returns {{element: HTMLElement, panel: Panel<Selection>}}
 */
export function createSelection(onAnswer) {
    const below = h("div.selection-links");
    const presets = presetButtons();
    /** @type {Panel<Selection>} */
    const panel = new Panel(load, (summary) => {
        fill(panel.content, heading(summary));
        fill(below, pathLinks(summary) ?? ownCodeNote(), lifetimeNote(), rangeLinks(summary));
        if (summary.isOwnPeak) presets.children[0].ariaPressed = "true";
        onAnswer();
    });
    const zoom = baked ? null : zoomButtons(() => centreOf(panel.data));
    const buttons = h("div.bar", {}, presets, zoom);
    if (!baked && state.at === "largest") selectLargest({}, amend);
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
