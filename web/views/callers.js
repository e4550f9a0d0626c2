/* One function between its callers and its callees, merged over all its stacks. */

import { barLength, fill, h } from "../core/dom.js";
import { exact, share, valueIn } from "../core/format.js";
import { Panel, nothingSelected } from "../core/panel.js";
import { currentGrouping, isFrame, selectionQuery } from "../core/profile.js";
import { state } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { foldedList, link } from "../parts/controls.js";
import { attachMenu, frameLabel } from "../parts/frames.js";

/** @import { Ask, Neighbour, Neighbours } from "../core/types.js" */

const LIMIT = 30;
const FIRST_SHOWN = 6; // of each side, so that the subject between them stays in sight

/**
 * Without a choice, the subject is the end of the path, or else the largest row.
 * @type {(ask: Ask) => Promise<Neighbours | null>}
 */
async function load(ask) {
    const query = { ...selectionQuery(), path: [], inverted: "" };
    const key =
        state.key || state.path.at(-1) || (await ask("top", { ...query, limit: 1 })).rows[0]?.key;
    return key ? ask("neighbours", { ...query, key, limit: LIMIT }) : null;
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
    const style = { "--length": barLength(value, all.group.total), "--color": `var(--${color})` };
    const item = h("li", { style }, row);
    item.append(attachMenu(item, neighbour) ?? "");
    return item;
}

/** @type {(heading: string, list: Neighbour[], all: Neighbours, none: string) => HTMLElement} */
function side(heading, list, all, none) {
    const entries = list.map((neighbour) => entry(neighbour, all));
    return h(
        "section",
        { ariaLabel: heading },
        h("h3", {}, heading),
        ...(list.length > 0
            ? foldedList("ul", entries, FIRST_SHOWN, list.length >= LIMIT)
            : [h("p.note", {}, none)]),
    );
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
    /** @type {Panel<Neighbours | null>} */
    const panel = new Panel(load, (all) => {
        if (!all) return nothingSelected();
        return fill(
            panel.content,
            side("Called by", all.callers, all, "Nothing: it is the outermost frame."),
            subject(all),
            side("Calls", all.callees, all, "Nothing in the selection."),
        );
    });
    panel.content.classList.add("neighbours");
    return { panel, controls: [] };
}
