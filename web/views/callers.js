/* One function between its callers and its callees, merged over all its stacks. */

import { barLength, fill, h } from "../core/dom.js";
import { count, exact, share, valueIn } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import {
    currentGrouping,
    currentMetric,
    hidesFrames,
    isFrame,
    isOfHolders,
    selectionQuery,
} from "../core/profile.js";
import { state } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { foldedList, link, pathNote } from "../parts/controls.js";
import { attachMenu, frameLabel } from "../parts/frames.js";

/** @import { Ask, Neighbour, Neighbours } from "../core/types.js" */

const LIMIT = 30;
const FIRST_SHOWN = 6; // of each side, so that the subject between them stays in sight

/** @typedef {{all?: Neighbours, reason?: string}} Data */

/**
 * Without a choice, the subject is the end of the path, or else the largest row.
 * @type {(ask: Ask) => Promise<Data>}
 */
async function load(ask) {
    const query = { ...selectionQuery(), path: [], anywhere: "", inverted: "" };
    const limit = Math.max(Number(state.limit) || 0, LIMIT);
    const key =
        state.key || state.path.at(-1) || (await ask("top", { ...query, limit: 1 })).rows[0]?.key;
    if (!key) return { reason: await whyEmpty(ask, query) };
    const all = await ask("neighbours", { ...query, key, limit });
    if (all.group.total !== 0 || all.callers.length + all.callees.length > 0) return { all };
    return { all, reason: await whyEmpty(ask, { ...query, key }) };
}

/** In a difference, one neighbour may have changed by more than the subject. @param {Neighbours} all */
function largestOf({ group, callers, callees }) {
    return Math.max(...[group.total, callers[0]?.value ?? 0, callees[0]?.value ?? 0].map(Math.abs));
}

/** @type {(neighbour: Neighbour, all: Neighbours) => HTMLElement} */
function entry(neighbour, all) {
    const { key, value } = neighbour;
    const parts = [
        frameLabel(neighbour, false),
        h("span.number", { title: exact(value, all.unit) }, valueIn(value, all)),
        !all.difference && h("span.number.note", {}, share(value, all.group.total)),
    ];
    const row = isFrame(neighbour) ? link({ key }, ...parts) : h("div", {}, ...parts);
    row.dataset.focus = key;
    const color = all.difference ? signColor(value) : "accent";
    const style = { "--length": barLength(value, largestOf(all)), "--color": `var(--${color})` };
    const item = h("li", { style }, row);
    item.append(attachMenu(item, neighbour) ?? "");
    return item;
}

/** Why a subject that has a value has no neighbour on one side. @type {(name: "callers" | "callees") => string} */
function whyNone(name) {
    if (name === "callees" && hidesFrames())
        return "Nothing that is shown. Any hidden frame that it calls counts as its self.";
    if (name === "callees") return "Nothing in the selection: all of its amount is its own.";
    if (hidesFrames())
        return "Nothing that is shown: it is the outermost frame that is not hidden.";
    return "Nothing: it is the outermost frame of its selected stacks.";
}

/** @type {(heading: string, name: "callers" | "callees", all: Neighbours) => HTMLElement} */
function side(heading, name, all) {
    const section = h("section", { ariaLabel: heading });
    const list = all[name];
    if (list.length === 0) {
        fill(section, h("h3", {}, heading), h("p.note", {}, whyNone(name)));
        return section;
    }

    const available = all[`${name}_available`];
    const rest = all[`${name}_rest`];
    /** @type {(number: number, value: number) => string} */
    const more = (number, value) => `${count(number)} more, with ${valueIn(value, all)}`;
    const folded = list.slice(FIRST_SHOWN).reduce((sum, { value }) => sum + value, rest);
    const tail =
        available > list.length &&
        h("p.rest", {}, link({ limit: `${available}` }, more(available - list.length, rest)));
    const entries = list.map((neighbour) => entry(neighbour, all));
    const summary = more(available - FIRST_SHOWN, folded);
    fill(section, h("h3", {}, heading), ...foldedList("ul", entries, FIRST_SHOWN, summary, tail));
    if (state.limit && list.length > LIMIT)
        section.querySelector("details")?.toggleAttribute("open");
    return section;
}

/** @param {Neighbours} all */
function subject(all) {
    const { group } = all;
    /** @type {(label: string, value: number) => HTMLElement} */
    const figure = (label, value) =>
        h("span", { title: exact(value, all.unit) }, `${label} `, h("b", {}, valueIn(value, all)));
    const wholeFunction = ["site", "line"].includes(currentGrouping()) && group.function;
    const element = h(
        "div.subject",
        {},
        frameLabel(group),
        wholeFunction && link({ by: "function", key: wholeFunction }, "Whole function"),
        h("span.spacer"),
        figure("Self", group.self),
        figure("Total", group.total),
    );
    element.append(attachMenu(element, group) ?? "");
    return element;
}

/** @returns {import("../parts/tabs.js").View} */
export function createCallers() {
    /** @type {Panel<Data>} */
    const panel = new Panel(load, ({ all, reason }) => {
        if (!all) return reason;
        if (reason) return fill(panel.content, subject(all), h("p.message", {}, reason));
        const [above, below] = isOfHolders(currentMetric())
            ? ["Held by", "Holds"]
            : ["Called by", "Calls"];
        const callers = side(above, "callers", all);
        return fill(panel.content, callers, subject(all), side(below, "callees", all));
    });
    panel.content.classList.add("neighbours");
    return { panel, controls: [pathNote()] };
}
