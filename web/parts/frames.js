/* How a frame, or a group of them, looks in any view, and what can be done with it. */

import { get } from "../core/api.js";
import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { baseName, place, plural } from "../core/format.js";
import { currentGrouping, isFrame } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { bandColor } from "../core/theme.js";
import { link } from "./controls.js";
import { below, openMenu } from "./menu.js";
import { announceTask } from "./notices.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Group } from "../core/types.js" */
/** @import { Item, Point } from "./menu.js" */

/** @param {string | undefined} color the name of one */
export function swatch(color) {
    return h("span.swatch", { style: color ? { background: `var(--${color})` } : {} });
}

/** @type {(group: Group) => Changes} */
export const sourceOf = ({ file, line }) => ({
    view: "source",
    file: file ?? "",
    line: `${line || ""}`,
});

/**
 * A group's name in two parts: what it is called, and what else is known of it. A site's name has
 * both, as "function (file:line:column)", and a number if another site has that position.
 * @param {Group} group
 * @returns {{name: string, detail: string, namedByPlace: boolean}}
 */
function nameParts(group) {
    const where = place(group);
    if (where && group.name.includes(where) && !group.name.startsWith(`${group.function} (`))
        return { name: group.name, detail: group.function ?? "", namedByPlace: true };
    const isSite = where && group.name.startsWith(`${group.function} (${where}`);
    const name = isSite ? `${group.function}` : group.name;
    const detail = isSite ? group.name.slice(name.length + 2).replace(/\)( #\d+)?$/, "$1") : where;
    return { name, detail: baseName(detail), namedByPlace: false };
}

/** A group's colour and name. Its place is a link to the source, if `linked`. */
export function frameLabel(/** @type {Group} */ group, linked = !baked) {
    const { name, detail, namedByPlace } = nameParts(group);
    /** @type {(text: string, className: string, isPlace: boolean) => HTMLElement} */
    const part = (text, className, isPlace) =>
        Object.assign(linked && isPlace ? link(sourceOf(group), text) : h("span", {}, text), {
            className,
        });
    return h(
        "span.frame",
        { title: group.name },
        swatch(isFrame(group) ? bandColor(group) : undefined),
        part(name, "name", namedByPlace),
        detail && part(detail, "detail", !namedByPlace),
    );
}

/** @param {{samples?: number, few_samples?: boolean}} estimate */
export function fewSamplesMark({ few_samples, samples = 0 }) {
    const hint = `This rests on ${plural(samples, "sample")}, too few to trust`;
    return few_samples && h("span.tag.few", { title: hint }, "few samples");
}

/** @type {(text: string, hint: string, changes: Changes) => Item} */
export const menuItem = (text, hint, changes) => ({ text, hint, run: () => update(changes) });

/** @type {(name: "focus" | "ignore" | "hide", group: Group) => Promise<void>} */
async function addFilter(name, group) {
    document.body.ariaBusy = "true";
    try {
        const { pattern } = await get("pattern", { by: currentGrouping(), key: group.key });
        if (pattern) update({ [name]: [...new Set([...state[name], pattern])] });
    } finally {
        document.body.ariaBusy = null;
    }
}

/** @type {(group: Group) => Item[]} */
function filterItems(group) {
    if (!group.function && !group.file) return [];
    /** @type {(text: string, hint: string, name: "focus" | "ignore" | "hide") => Item} */
    const item = (text, hint, name) => ({
        text,
        hint,
        run: () => announceTask("Adding the filter", addFilter(name, group)),
    });
    const kind = group.function ? "function" : "file";
    return [
        item("Focus", `Keep only the stacks with this ${kind}`, "focus"),
        item("Ignore", `Drop the stacks with this ${kind}`, "ignore"),
        item("Hide", `Count this ${kind} for its callers`, "hide"),
    ];
}

/** @type {(group: Group) => Item[]} */
function viewItems(group) {
    const callers = group.function ? { by: "function", key: group.function } : { key: group.key };
    const items = [
        menuItem("Callers and callees", "Over all its stacks", { view: "callers", ...callers }),
    ];
    if (group.file) items.push(menuItem("Source", place(group), sourceOf(group)));
    return items;
}

/**
 * @param {Point} point
 * @param {Group} group
 * @param {Item[]} first items that only this view offers
 */
export function openFrameMenu(point, group, first = []) {
    if (baked || !isFrame(group)) return;
    openMenu(point, group.name, [...first, ...viewItems(group), ...filterItems(group)]);
}

/**
 * Gives an element a group's menu, for a right click and the key ".", and returns a button for it.
 * @param {HTMLElement} element
 * @param {Group} group
 * @param {Item[]} first
 */
export function attachMenu(element, group, first = []) {
    if (baked || !isFrame(group)) return null;
    const button = h("button.more", { ariaLabel: `Menu for ${group.name}`, tabIndex: -1 }, "⋯");
    button.ariaHasPopup = "menu";
    button.onclick = (event) => {
        event.stopPropagation();
        openFrameMenu(below(button), group, first);
    };
    element.oncontextmenu = (event) => {
        event.preventDefault();
        openFrameMenu(event, group, first);
    };
    element.addEventListener("keydown", (event) => event.key === "." && button.click());
    return button;
}

/**
 * Links back up a path.
 * @param {string} rootName
 * @param {Group[]} groups
 * @param {(keys: string[]) => Changes} changesFor
 * @param {string} separator
 */
export function breadcrumbs(rootName, groups, changesFor, separator) {
    const names = [rootName, ...groups.map((group) => group.name)];
    const crumbs = names.map((name, depth) => {
        const keys = groups.slice(0, depth).map((group) => group.key);
        const isLast = depth === groups.length;
        return h(
            "li",
            { title: name, dataset: { separator: depth > 1 ? separator : "›" } },
            isLast ? h("b", { ariaCurrent: "location" }, name) : link(changesFor(keys), name),
        );
    });
    return h("ol.crumbs", {}, ...crumbs);
}
