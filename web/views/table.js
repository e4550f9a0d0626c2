/* The ranked table, whose rows expand into a tree. */

import { baked } from "../core/baked.js";
import { barLength, fill, h, moveFocus, onKeys } from "../core/dom.js";
import { amount, change, count, exact, share, title } from "../core/format.js";
import { Panel, nothingSelected } from "../core/panel.js";
import {
    currentGrouping,
    isFrame,
    isInverted,
    isWholeRun,
    nextFrames,
    selectionQuery,
} from "../core/profile.js";
import { amend, state, update } from "../core/state.js";
import { bandColor, signColor } from "../core/theme.js";
import { sparkline } from "../draw/spark.js";
import { directionSwitch, link, searchBox } from "../parts/controls.js";
import { attachMenu, fewSamplesMark, frameLabel, menuItem } from "../parts/frames.js";

/** @import { Ask, Row, Top } from "../core/types.js" */

/** @typedef {Map<string, Top>} Tree the tables under the open rows by their ids; "" is the root */

const ROWS = 30;
const MOST_ROWS = 1000;
const CHILD_ROWS = 20;
const SPARK_POINTS = 40;

/** A row's id is the keys that lead to it, joined by tabs. */
const keysOf = (/** @type {string} */ id) => (id ? id.split("\t") : []);
const rowLimit = () => Math.min(Number(state.limit) || ROWS, MOST_ROWS);

/** @type {(ask: Ask) => Promise<Tree>} */
async function load(ask) {
    const query = {
        ...selectionQuery(),
        sort: state.sort,
        spark: isWholeRun() ? "" : SPARK_POINTS,
    };
    const ids = ["", ...state.open];
    const tables = await Promise.all(
        ids.map((id) =>
            ask("top", {
                ...query,
                path: [...state.path, ...keysOf(id)],
                ...(id ? { limit: CHILD_ROWS } : { limit: rowLimit(), search: state.search }),
            }),
        ),
    );
    return new Map(ids.map((id, index) => [id, tables[index]]));
}

/** @type {(id: string, open: boolean) => void} */
function setOpen(id, open) {
    const others = state.open.filter((other) => other !== id && !other.startsWith(`${id}\t`));
    amend({ open: open ? [...others, id] : others });
}

/** The order that the rows are in. By default they go by `value`, which is one of the columns. */
const sortOrder = () => state.sort || (isInverted() ? "total" : "self");

/** @type {(text: string, order: string, hint: string) => HTMLElement} */
function sortHeading(text, order, hint) {
    const direction = order === "name" ? "ascending" : "descending";
    const onclick = () => update({ sort: order });
    return h(
        "th",
        {
            className: order === "name" ? "" : "number",
            ariaSort: sortOrder() === order ? direction : null,
        },
        h("button", { onclick, title: hint, dataset: { focus: `sort ${order}` } }, text),
    );
}

/** @param {Top} top */
function headings({ difference }) {
    const plain = (/** @type {string} */ text) => h("th.number", {}, text);
    return h(
        "tr",
        {},
        sortHeading(title(currentGrouping()), "name", "Sort by name"),
        difference && plain("Before"),
        difference && plain("After"),
        sortHeading(difference ? "Self change" : "Self", "self", "In this frame itself"),
        sortHeading(
            difference ? "Total change" : "Total",
            "total",
            "In this frame and all it calls",
        ),
        h("th.share", {}, difference ? "Change" : "Share"),
        !isWholeRun() && h("th.trend", {}, "Over time"),
        h("th.actions", { ariaLabel: "Menu" }),
    );
}

/** @type {(value: number, top: Top, signed?: boolean) => HTMLElement} */
function numberCell(value, { unit }, signed = false) {
    return h(
        "td.number",
        {
            title: exact(value, unit),
            className: value === 0 ? "zero" : signed ? signColor(value) : "",
        },
        (signed ? change : amount)(value, unit),
    );
}

/** @type {(row: Row) => number} */
const rankedValue = (row) => (sortOrder() === "total" ? row.total : row.value);

/** @type {(row: Row, root: Top) => HTMLElement} */
function shareCell(row, root) {
    const value = rankedValue(row);
    const largest = () => Math.max(...root.rows.map((other) => Math.abs(rankedValue(other))));
    const color = root.difference ? signColor(value) : (bandColor(row) ?? "other");
    const width = barLength(value, root.difference ? largest() : root.total);
    const meter = h(
        "span.meter",
        {},
        h("span", { style: { width, background: `var(--${color})` } }),
    );
    return h(
        "td.share",
        {},
        h("div", {}, meter, !root.difference && h("span", {}, share(value, root.total))),
    );
}

/**
 * Makes a row open and close, and lets one drill into it.
 * @param {HTMLElement} element
 * @param {string} id
 * @param {boolean} isOpen
 */
function makeExpandable(element, id, isOpen) {
    const path = [...state.path, ...keysOf(id)];
    element.ariaExpanded = `${isOpen}`;
    element.onclick = () => getSelection()?.isCollapsed !== false && setOpen(id, !isOpen);
    element.onkeydown = onKeys({
        " ": () => setOpen(id, !isOpen),
        ...(isOpen
            ? { ArrowLeft: () => setOpen(id, false) }
            : { ArrowRight: () => setOpen(id, true) }),
        Enter: () => update({ path, search: "" }),
    });
    return menuItem(`Split by ${nextFrames()}`, "In the chart and all views", { path, search: "" });
}

/** @type {(row: Row, id: string, tree: Tree) => HTMLElement} */
function rowElement(row, id, tree) {
    const root = /** @type {Top} */ (tree.get(""));
    const depth = keysOf(id).length;
    const element = h("tr", { tabIndex: -1, ariaLevel: `${depth}`, dataset: { focus: id } });
    const expandable = !baked && isFrame(row) && Boolean(row.value || row.old);
    const items = expandable ? [makeExpandable(element, id, tree.has(id))] : [];
    const label = frameLabel(row);
    for (const anchor of label.querySelectorAll("a")) anchor.tabIndex = -1;
    fill(
        element,
        h(
            "td.label",
            { style: { "--depth": `${depth - 1}` } },
            h("div", {}, label, fewSamplesMark(row)),
        ),
        root.difference && numberCell(row.old ?? 0, root),
        root.difference && numberCell(row.new ?? 0, root),
        numberCell(row.self, root, root.difference),
        numberCell(row.total, root, root.difference),
        shareCell(row, root),
        !isWholeRun() && h("td.trend", {}, sparkline(row.spark, bandColor(row) ?? "muted")),
        h("td.actions", {}, attachMenu(element, row, items)),
    );
    return element;
}

/** @type {(top: Top, id: string) => HTMLElement | false} */
function remainder({ rows, available }, id) {
    const text = `${count(available - rows.length)} more`;
    const keys = keysOf(id);
    const more = id
        ? { path: [...state.path, ...keys] }
        : { limit: `${Math.min(4 * rowLimit(), MOST_ROWS)}` };
    const canShow = !baked && (id || rowLimit() < MOST_ROWS);
    const cell = h(
        "td.label",
        { colSpan: 3, style: { "--depth": `${keys.length}` } },
        h("div", {}, canShow ? link(more, text) : text),
    );
    return available > rows.length && h("tr.remainder", {}, cell);
}

/** @type {(tree: Tree, parent: string) => (HTMLElement | false)[]} */
function rowsUnder(tree, parent) {
    const top = tree.get(parent);
    if (!top) return [];
    const rows = top.rows.flatMap((row) => {
        const id = [...keysOf(parent), row.key].join("\t");
        return [rowElement(row, id, tree), ...rowsUnder(tree, id)];
    });
    return [...rows, remainder(top, parent)];
}

/** @param {Tree} tree */
function tableOf(tree) {
    const body = h("tbody", {}, ...rowsUnder(tree, ""));
    const rows = /** @type {HTMLElement[]} */ ([...body.querySelectorAll("tr[aria-level]")]);
    const toParent = () => {
        const id = /** @type {HTMLElement} */ (document.activeElement).dataset.focus ?? "";
        rows.findLast((row) => id.startsWith(`${row.dataset.focus}\t`))?.focus();
    };
    rows[0].tabIndex = 0;
    body.onkeydown = onKeys({
        ArrowDown: () => moveFocus(rows, 1),
        ArrowUp: () => moveFocus(rows, -1),
        ArrowRight: () => moveFocus(rows, 1),
        ArrowLeft: toParent,
        Home: () => moveFocus(rows, -rows.length),
        End: () => moveFocus(rows, rows.length),
    });
    const head = h("thead", {}, headings(/** @type {Top} */ (tree.get(""))));
    return h("table.ranked", { role: "treegrid", ariaLabel: "Ranked table" }, head, body);
}

/** @returns {import("../parts/tabs.js").View} */
export function createTable() {
    /** @type {Panel<Tree>} */
    const panel = new Panel(load, (tree) => {
        if (tree.get("")?.rows.length) return fill(panel.content, tableOf(tree));
        return state.search ? `No row's name holds “${state.search}”.` : nothingSelected();
    });
    const direction = directionSwitch(isInverted, (inverted) =>
        update({ inverted: inverted ? "1" : "", sort: "" }),
    );
    return { panel, controls: [!baked && direction, searchBox()] };
}
