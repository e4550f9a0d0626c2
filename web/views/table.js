/* The ranked table, whose rows expand into a tree. */

import { baked } from "../core/baked.js";
import { fill, h, moveFocus, onKeys } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import { isFrame, isInverted, isWholeRun, nextFrames, selectionQuery } from "../core/profile.js";
import { amend, state, update } from "../core/state.js";
import { directionSwitch, link, searchBox } from "../parts/controls.js";
import { attachMenu, fewSamplesMark, frameLabel, menuItem } from "../parts/frames.js";
import { matchedAmount, noMatch } from "../parts/matches.js";
import { amountCells, columnsOf, headings, measureOf, partialCells } from "./columns.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Ask, Match, Row, Search, Top } from "../core/types.js" */
/** @import { Columns } from "./columns.js" */

/** @typedef {Map<string, Top>} Tree the tables under the open rows by their ids; "" is the root */
/** @typedef {{tree: Tree, search?: Search, reason?: string}} Data */

const ROWS = 30;
const CHILD_ROWS = 20;
const SPARK_POINTS = 40;
const DEEPEST_INDENT = 8; // levels; a deeper row shows its level as a number

/** A row's id is the keys that lead to it, joined by tabs. */
const keysOf = (/** @type {string} */ id) => (id ? id.split("\t") : []);
const rowLimit = () => Number(state.limit) || ROWS;

/** Such a table has a row for every group, wherever in a stack that is. */
const isFlat = () => !isInverted() && state.path.length === 0;

/** By total, a row of that table stands for all the stacks that pass through it. */
const startsAnywhere = () => (isFlat() ? measureOf([]) === "total" : Boolean(state.anywhere));

/** The selection of the stacks that start with some keys below the path. @param {string[]} keys */
const below = (keys) => ({ path: [...state.path, ...keys], anywhere: startsAnywhere() ? "1" : "" });

/** The ids of the open rows, and of those above them. */
function openIds() {
    const ids = state.open.flatMap((id) =>
        keysOf(id).map((_, index, keys) => keys.slice(0, index + 1).join("\t")),
    );
    return [...new Set(ids)];
}

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    const { search } = state;
    const spark = isWholeRun() ? "" : SPARK_POINTS;
    const query = { ...selectionQuery(), sort: state.sort, spark };
    const followsTotal = isFlat() && startsAnywhere() ? "1" : "";
    const ids = openIds();
    const [found, root, ...tables] = await Promise.all([
        search ? ask("search", { ...selectionQuery(), search, limit: rowLimit() }) : undefined,
        ask("top", { ...query, "spark-total": followsTotal, limit: rowLimit(), search }),
        ...ids.map((id) => ask("top", { ...query, ...below(keysOf(id)), limit: CHILD_ROWS })),
    ]);
    const tree = new Map(ids.map((id, index) => [id, tables[index]])).set("", root);
    if (root.rows.length > 0 || deeperMatches(found).length > 0) return { tree, search: found };
    const hasValues = found && (found.total !== 0 || Boolean(found.old_total));
    return { tree, reason: hasValues ? noMatch(found) : await whyEmpty(ask, selectionQuery()) };
}

/** The matches that are no rows of the table's first level. @param {Search | undefined} search */
function deeperMatches(search) {
    if (!search || isFlat()) return [];
    return search.matches.filter((match) => match.route.length > 1);
}

/**
 * The state names only the deepest of the open rows, which keeps the address short.
 * @type {(id: string, open: boolean) => void}
 */
function setOpen(id, open) {
    /** @type {(inner: string, outer: string) => boolean} */
    const isWithin = (inner, outer) => `${inner}\t`.startsWith(`${outer}\t`);
    const others = state.open.filter((other) => !isWithin(other, id) && !isWithin(id, other));
    const deepest = open ? id : keysOf(id).slice(0, -1).join("\t");
    const isImplied = !deepest || others.some((other) => isWithin(other, deepest));
    amend({ open: isImplied ? others : [...others, deepest] });
}

/**
 * Makes a row open and close, and lets one drill into it.
 * @param {HTMLElement} element
 * @param {string} id
 * @param {boolean} isOpen
 */
function makeExpandable(element, id, isOpen) {
    const drilled = below(keysOf(id));
    element.ariaExpanded = `${isOpen}`;
    element.onclick = () => getSelection()?.isCollapsed !== false && setOpen(id, !isOpen);
    element.onkeydown = onKeys({
        " ": () => setOpen(id, !isOpen),
        ...(isOpen
            ? { ArrowLeft: () => setOpen(id, false) }
            : { ArrowRight: () => setOpen(id, true) }),
        Enter: () => update(drilled),
    });
    return menuItem(`Split by ${nextFrames()}`, "In the chart and all views", drilled);
}

/** @type {(depth: number, ...children: import("../core/dom.js").Child[]) => HTMLElement} */
function labelCell(depth, ...children) {
    const level = depth > DEEPEST_INDENT && h("span.level", { title: "Its level" }, `${depth + 1}`);
    const style = { "--depth": `${Math.min(depth, DEEPEST_INDENT)}` };
    return h("td.label", { style }, h("div", {}, level, ...children));
}

/** @type {(id: string, depth: number) => HTMLElement} */
const emptyRow = (id, depth) =>
    h("tr", { tabIndex: -1, ariaLevel: `${depth + 1}`, dataset: { focus: id } });

/** Whether there are stacks that a row could be split into. @type {(row: Row, columns: Columns) => boolean} */
function canOpen(row, { measure }) {
    return isFrame(row) && Boolean(row[measure] || row[`old_${measure}`]);
}

/** @type {(row: Row, id: string, isOpen: boolean, columns: Columns) => HTMLElement} */
function rowElement(row, id, isOpen, columns) {
    const depth = keysOf(id).length - 1;
    const element = emptyRow(id, depth);
    const items = !baked && canOpen(row, columns) ? [makeExpandable(element, id, isOpen)] : [];
    const label = frameLabel(row);
    label.append(fewSamplesMark(row) || "");
    for (const anchor of label.querySelectorAll("a")) anchor.tabIndex = -1;
    fill(
        element,
        labelCell(depth, label),
        ...amountCells(row, depth > 0 && !isInverted(), columns),
        h("td.actions", {}, attachMenu(element, row, items)),
    );
    return element;
}

/**
 * A row that Enter or a click follows.
 * @type {(row: HTMLElement, changes: Changes) => void}
 */
function makeLink(row, changes) {
    row.classList.add("leads");
    row.onclick = () => update(changes);
    row.onkeydown = onKeys({ Enter: () => update(changes) });
    for (const anchor of row.querySelectorAll("a")) anchor.tabIndex = -1;
}

/**
 * The row that stands for those that were left out.
 * @type {(top: Top, id: string, columns: Columns) => HTMLElement | false}
 */
function remainder({ rows, available, rest }, id, columns) {
    if (available <= rows.length) return false;
    const keys = keysOf(id);
    const more = id ? below(keys) : { limit: `${4 * rowLimit()}` };
    const text = `${count(available - rows.length)} more`;
    const canShow = !baked || (!id && rows.length === rowLimit());
    /** The totals of a flat table overlap, so they have no sum. @type {Partial<Row>} */
    let amounts = { self: rest.self, total: rest.value };
    if (!isInverted()) amounts = { [id || !isFlat() ? columns.measure : "self"]: rest.value };

    const row = h("tr.remainder", { tabIndex: -1, dataset: { focus: `${id}\t*` } });
    const label = labelCell(keys.length, canShow ? link(more, text) : text);
    fill(row, label, ...partialCells(amounts, columns), h("td.actions"));
    if (canShow) makeLink(row, more);
    return row;
}

/** The rows in the order in which they are shown. @type {(tree: Tree, columns: Columns) => HTMLElement[]} */
function treeRows(tree, columns) {
    const elements = [];
    const levels = [{ id: "", top: columns.top, next: 0 }];
    while (levels.length > 0) {
        const level = levels[levels.length - 1];
        const row = level.top.rows[level.next++];
        if (!row) {
            levels.pop();
            const rest = remainder(level.top, level.id, columns);
            if (rest) elements.push(rest);
            continue;
        }
        const id = level.id ? `${level.id}\t${row.key}` : row.key;
        const children = canOpen(row, columns) ? tree.get(id) : undefined;
        elements.push(rowElement(row, id, Boolean(children), columns));
        if (children) levels.push({ id, top: children, next: 0 });
    }
    return elements;
}

/** @type {(match: Match, columns: Columns) => HTMLElement} */
function matchRow(match, columns) {
    const keys = match.route.map((group) => group.key);
    const above = match.route.slice(0, -1).map((group) => group.name);
    const where = `level ${keys.length}, under ${above.at(-1)}`;
    const route = h("span.route", { title: above.join("\n") }, where);
    const row = emptyRow(keys.join("\t"), 0);
    row.classList.add("match");
    fill(
        row,
        labelCell(0, frameLabel(match), route),
        ...partialCells({ total: match.value, before: match.old }, columns),
        h("td.actions", {}, attachMenu(row, match)),
    );
    if (!baked) makeLink(row, below(keys));
    return row;
}

/** @type {(search: Search, top: Top) => HTMLElement} */
function searchNote(search, top) {
    const found = isFlat() ? plural(top.available, "row") : plural(search.available, "place");
    const cut = isFlat() ? 0 : search.available - search.matches.length;
    return h(
        "p.note.found",
        { role: "status" },
        `${found} found, with ${matchedAmount(search)}. `,
        cut > 0 && link({ limit: `${4 * rowLimit()}` }, `${count(cut)} more are not listed`),
    );
}

/** @param {Data} data */
function tableOf({ tree, search }) {
    const deeper = deeperMatches(search);
    const top = /** @type {Top} */ (tree.get(""));
    const columns = columnsOf(
        top,
        deeper.map((match) => match.value),
    );
    const matches = deeper.map((match) => matchRow(match, columns));
    const rows = [...treeRows(tree, columns), ...matches];
    const body = h("tbody");
    for (const row of rows) body.append(row);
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
    const className = columns.top.difference ? "difference" : "";
    const properties = { role: "treegrid", ariaLabel: "Ranked table", className };
    const table = h("table.ranked", properties, h("thead", {}, headings(columns)), body);
    return [search && searchNote(search, columns.top), table];
}

/** @returns {import("../parts/tabs.js").View} */
export function createTable() {
    /** @type {Panel<Data>} */
    const panel = new Panel(load, (data) => data.reason ?? fill(panel.content, ...tableOf(data)));
    const direction = directionSwitch(isInverted, (inverted) =>
        update({ inverted: inverted ? "1" : "", sort: "" }),
    );
    const toFirstRow = () => {
        const row = panel.content.querySelector("tbody tr");
        if (row instanceof HTMLElement) row.focus();
    };
    return { panel, controls: [!baked && direction, searchBox(toFirstRow)] };
}
