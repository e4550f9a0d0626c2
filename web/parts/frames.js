/* How a frame, or a group of them, looks in any view, and what can be done with it. */

import { get } from "../core/api.js";
import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { baseName, count, place, plural } from "../core/format.js";
import { currentGrouping, isFrame, selectionQuery } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { bandColor } from "../core/theme.js";
import { whileBusy } from "../core/trying.js";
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

/** A caller is best known by the line of its call. @param {Group} group */
const positionOf = (group) => (group.call?.file ? group.call : group);

/** @type {(group: Group) => Changes} */
export function sourceOf(group) {
    const { file, line } = positionOf(group);
    return { view: "source", file: file ?? "", line: `${line || ""}` };
}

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
    const detail = isSite
        ? group.name.slice(name.length + 2).replace(/\)( #\d+)?$/, "$1")
        : place(positionOf(group));
    return { name, detail: baseName(detail), namedByPlace: false };
}

const PARAMETERS = /(?<=[\w>])\(.*$/; // of a C++ function

/**
 * Gives an element a name. One that has to be cut loses its start, since a path ends in the file and
 * line, and an OCaml name in the function. A C++ name ends in its parameters, and loses those.
 * @type {(element: HTMLElement, name: string) => HTMLElement}
 */
export function named(element, name) {
    if (PARAMETERS.test(name)) {
        element.append(name);
        return element;
    }
    element.classList.add("keep-end");
    element.append(h("bdi", {}, name));
    return element;
}

const LONG_NAME = 24; // characters

/** A long name may wrap after a folder or a module, and so need not in the middle of a number. */
function breakable(/** @type {string} */ name) {
    if (name.length < LONG_NAME) return [name];
    const pieces = name.split(/(?<=\/|::)|(?<=\.)(?=[A-Z])/);
    return pieces.flatMap((piece, index) => (index > 0 ? [h("wbr"), piece] : [piece]));
}

/**
 * A group's colour and name.
 * @param {Group} group
 * @param {boolean} linked whether its place is a link to the source
 * @param {boolean} brief for a single line: without parameters, and cut at the start if need be
 */
export function frameLabel(group, linked = !baked, brief = false) {
    const { name, detail, namedByPlace } = nameParts(group);
    /** @type {(text: string, className: string, isPlace: boolean) => HTMLElement} */
    const part = (text, className, isPlace) => {
        const element = linked && isPlace ? link(sourceOf(group)) : h("span");
        element.className = isPlace ? `${className} place` : className;
        if (brief) return named(element, text.replace(PARAMETERS, ""));
        element.append(...breakable(text));
        return element;
    };
    return h(
        "span.frame",
        { title: group.name, className: brief ? "" : "whole" },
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
    const { pattern } = await get("pattern", { by: currentGrouping(), key: group.key });
    if (pattern) update({ [name]: [...new Set([...state[name], pattern])] });
}

/** @type {(doing: string, task: () => Promise<void>) => () => void} */
const running = (doing, task) => () => announceTask(doing, whileBusy(task));

/** @type {(group: Group) => Item[]} */
function filterItems(group) {
    const isAddress = group.name.startsWith("0x");
    if (!group.function && !group.file && !isAddress) return [];
    /** @type {(text: string, hint: string, name: "focus" | "ignore" | "hide") => Item} */
    const item = (text, hint, name) => ({
        text,
        hint,
        run: running("Adding the filter", () => addFilter(name, group)),
    });
    const kind = group.function ? "function" : group.file ? "file" : "code";
    return [
        item("Focus", `Keep only the stacks with this ${kind}`, "focus"),
        item("Ignore", `Drop the stacks with this ${kind}`, "ignore"),
        item("Hide", `Count this ${kind} for its callers`, "hide"),
    ];
}

/**
 * The group of a band or a box, and the keys of the frames that it calls, the innermost first.
 * @typedef {Group & {calls?: string[]}} Subject
 */

/** Only a row of the table comes with the line of its call, so this asks for that row. */
async function showCall(/** @type {Subject} */ caller) {
    const path = caller.calls ?? [];
    const query = { ...selectionQuery(), inverted: "", path, search: caller.name, limit: 0 };
    const { rows } = await get("top", query);
    update(sourceOf(rows.find((row) => row.key === caller.key) ?? caller));
}

/** @type {(group: Subject) => Item[]} */
function viewItems(group) {
    const callers = group.function ? { by: "function", key: group.function } : { key: group.key };
    const items = [
        menuItem("Callers and callees", "Over all its stacks", { view: "callers", ...callers }),
    ];
    if (!positionOf(group).file) return items;
    if (group.calls?.length && !["site", "line"].includes(currentGrouping())) {
        const run = running("Finding the call", () => showCall(group));
        return [...items, { text: "Source", hint: `The call in ${group.file}`, run }];
    }
    return [...items, menuItem("Source", place(positionOf(group)), sourceOf(group))];
}

/**
 * @param {Point} point
 * @param {Subject} group
 * @param {Item[]} first items that only this view offers
 */
export function openFrameMenu(point, group, first = []) {
    if (baked || !isFrame(group)) return;
    openMenu(point, group.name, [...first, ...viewItems(group), ...filterItems(group)]);
}

/**
 * Gives an element a group's menu, for a right click and the key ".", and returns a button for it.
 * @param {HTMLElement} element
 * @param {Subject} group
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

const LAST_CRUMBS = 3;

/**
 * Links back up a path. The middle of a long one is folded into a menu.
 * @param {string} rootName
 * @param {Group[]} groups
 * @param {(keys: string[]) => Changes} changesFor
 * @param {string} separator
 */
export function breadcrumbs(rootName, groups, changesFor, separator) {
    const names = [rootName, ...groups.map((group) => group.name)];
    const changesAt = (/** @type {number} */ depth) =>
        changesFor(groups.slice(0, depth).map((group) => group.key));
    /** @type {(depth: number, content: HTMLElement) => HTMLElement} */
    const step = (depth, content) =>
        h("li", { dataset: { separator: depth > 1 ? separator : "›" } }, content);
    const crumb = (/** @type {number} */ depth) => {
        const isLast = depth === groups.length;
        const content = isLast ? h("b", { ariaCurrent: "location" }) : link(changesAt(depth));
        content.title = names[depth];
        return step(depth, named(content, names[depth]));
    };

    const depths = [...names.keys()];
    const folded = depths.slice(2, -LAST_CRUMBS);
    if (folded.length < 2) return h("ol.crumbs", {}, ...depths.map(crumb));
    const button = h("button.folded", { ariaHasPopup: "menu" }, `${count(folded.length)} more`);
    button.onclick = () => {
        const items = folded.map((depth) => ({
            text: names[depth],
            hint: `${depth}`,
            run: () => update(changesAt(depth)),
        }));
        openMenu(below(button), "Go back to", items.reverse());
    };
    const last = depths.slice(-LAST_CRUMBS).map(crumb);
    return h("ol.crumbs", {}, crumb(0), crumb(1), step(2, button), ...last);
}
