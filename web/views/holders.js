/* What keeps the memory alive: the roots, and below each the structures through which it does. */

import { baked } from "../core/baked.js";
import { barLength, fill, h, moveFocus, onKeys } from "../core/dom.js";
import { amount, baseName, change, count, exact, place, plural, share } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { keepingPlace } from "../core/place.js";
import { FILTERS, NARROWING, currentMetric, isOfHolders, profile } from "../core/profile.js";
import { cleared, state, watch } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { link } from "../parts/controls.js";
import { sourceOf } from "../parts/frames.js";

/** @import { Ask, Holder, Holders, Origin } from "../core/types.js" */

const LIMIT = 200;
const LEAST_ROOTS = 5;
const ORIGINS_SHOWN = 2;

/** The rows that the user has opened or closed, and those whose small children are shown. */
const toggled = new Set();
const unfolded = new Set();

/** @type {(ask: Ask) => Promise<Holders | null>} */
async function load(ask) {
    if (!profile.traits.has_holders) return null;
    const { at, snapshot, from, to, mine, library } = state;
    // Under another metric, the patterns are meant for the stacks that allocate.
    const patterns = isOfHolders(currentMetric()) && { focus: state.focus, ignore: state.ignore };
    return ask("holders", { at, snapshot, from, to, mine, library, ...patterns, limit: LIMIT });
}

/** @param {Holder | Origin} item */
function placeLink(item, text = baseName(place(item))) {
    if (baked || !item.file) return h("span", {}, text);
    const anchor = link(sourceOf(item), text);
    anchor.tabIndex = -1;
    return anchor;
}

/** @param {Holder} holder */
function originsCell({ allocated_at: origins, more }) {
    const shown = origins.slice(0, ORIGINS_SHOWN);
    const rest = origins.length - shown.length + more.lines;
    const hint = origins.map((origin) => `${origin.name}: about ${amount(origin.bytes, "bytes")}`);
    return h(
        "td.origins",
        { title: hint.join("\n") },
        ...shown.flatMap((origin, i) => [i > 0 && ", ", placeLink(origin, baseName(origin.name))]),
        rest > 0 && ` and\u00a0${count(rest)}\u00a0more`,
    );
}

/** @type {(bytes: number, all: Holders) => HTMLElement[]} */
function amountCells(bytes, all) {
    const isChange = all.from !== null;
    const whole = isChange ? Math.abs(all.holders[0].retained_bytes) : all.total_bytes;
    const background = `var(--${isChange ? signColor(bytes) : "accent"})`;
    const bar = h("span", { style: { width: barLength(bytes, whole), background } });
    const part = !isChange && h("span", {}, share(bytes, whole));
    return [
        h(
            "td.number",
            { title: exact(bytes, "bytes") },
            (isChange ? change : amount)(bytes, "bytes"),
        ),
        h("td.share", {}, h("div", {}, h("span.meter", {}, bar), part)),
    ];
}

/** @type {(id: string, depth: number, label: HTMLElement) => HTMLElement} */
function emptyRow(id, depth, label) {
    const cell = h("td.label", { style: { "--depth": `${depth}` } }, h("div", {}, label));
    return h("tr", { tabIndex: -1, ariaLevel: `${depth + 1}`, dataset: { focus: id } }, cell);
}

/** @type {(holder: Holder, id: string, depth: number, all: Holders) => HTMLElement} */
function holderRow(holder, id, depth, all) {
    const detail = holder.file && Object.assign(placeLink(holder), { className: "detail" });
    const name = h(depth === 0 ? "b.name" : "span.name", {}, holder.name);
    const row = emptyRow(id, depth, h("span.frame", { title: holder.name }, name, detail));
    const elements = holder.elements && (all.from === null ? amount : change)(holder.elements, "");
    row.append(h("td.number", {}, elements || ""), ...amountCells(holder.retained_bytes, all));
    if (all.has_samples) row.append(originsCell(holder));
    return row;
}

/** @type {(row: HTMLElement, isOpen: boolean, toggle: () => void) => void} */
function makeExpandable(row, isOpen, toggle) {
    row.ariaExpanded = `${isOpen}`;
    row.onclick = () => getSelection()?.isCollapsed !== false && toggle();
    const arrow = isOpen ? "ArrowLeft" : "ArrowRight";
    row.onkeydown = onKeys({ " ": toggle, Enter: toggle, [arrow]: toggle });
}

/**
 * The notable children come first, and one row stands for the rest.
 * @param {{children: Holder[], more: Holder["more"], id: string, depth: number}} parent
 * @param {Holders} all
 * @param {(set: Set<string>, id: string) => void} flip
 * @returns {HTMLElement[]}
 */
function rowsUnder({ children, more, id, depth }, all, flip) {
    let least = depth === 0 ? LEAST_ROOTS : 1;
    if (children.filter((child, i) => !child.notable && i >= least).length === 1) least = Infinity;
    const shown = children.filter((child, i) => unfolded.has(id) || child.notable || i < least);
    const rows = shown.flatMap((child) => {
        const childId = `${id}\t${child.key}`;
        const row = holderRow(child, childId, depth, all);
        if (child.children.length === 0) return [row];
        const isOpen = (child.notable && child.children[0].notable) !== toggled.has(childId);
        makeExpandable(row, isOpen, () => flip(toggled, childId));
        if (!isOpen) return [row];
        return [row, ...rowsUnder({ ...child, id: childId, depth: depth + 1 }, all, flip)];
    });

    const hidden = children.slice(shown.length);
    const number = hidden.length + more.holders;
    if (number === 0) return rows;
    const text = plural(number, depth === 0 ? "smaller root" : "smaller part");
    const rest = emptyRow(`${id}\t*`, depth, h("span.note", {}, text));
    const bytes = hidden.reduce((sum, child) => sum + child.retained_bytes, more.bytes);
    rest.append(h("td"), ...amountCells(bytes, all));
    if (all.has_samples) rest.append(h("td.origins"));
    if (hidden.length > 0) makeExpandable(rest, false, () => flip(unfolded, id));
    return [...rows, rest];
}

/** @type {(all: Holders, flip: (set: Set<string>, id: string) => void) => HTMLElement} */
function tableOf(all, flip) {
    const isChange = all.from !== null;
    const head = h(
        "tr",
        {},
        h("th", {}, "Holder"),
        h("th.number", { title: "In its structures; for other blocks, their number" }, "Elements"),
        h("th.number", { title: "What would be freed with it" }, isChange ? "Change" : "Retained"),
        h("th.share", {}, isChange ? "" : "Share"),
        all.has_samples && h("th.origins", { title: "From sampled blocks" }, "Allocated at"),
    );
    const rows = rowsUnder({ children: all.holders, more: all.more, id: "", depth: 0 }, all, flip);
    const body = h("tbody", {}, ...rows);
    rows[0].tabIndex = 0;
    body.onkeydown = onKeys({
        ArrowDown: () => moveFocus(rows, 1),
        ArrowUp: () => moveFocus(rows, -1),
        Home: () => moveFocus(rows, -rows.length),
        End: () => moveFocus(rows, rows.length),
    });
    const attributes = { role: "treegrid", ariaLabel: "Holders" };
    return h("table.ranked.holders", attributes, h("thead", {}, head), body);
}

/** @returns {import("../parts/tabs.js").View} */
export function createHolders() {
    /** @type {(set: Set<string>, id: string) => void} */
    const flip = (set, id) => {
        if (!set.delete(id)) set.add(id);
        keepingPlace(() => panel.redraw());
    };
    /** @type {Panel<Holders | null>} */
    const panel = new Panel(load, (all) => {
        if (!all) return "This recording has no heap snapshot.";
        if (all.holders.length === 0)
            return all.from === null ? "No holder passes the filters." : "No holder has changed.";
        const run = profile.base && h("b", {}, `This is ${profile.name} alone, without the base. `);
        const heading = h("p.note.heap", {}, run, `${all.summary} ${all.heap.summary}`);
        return fill(panel.content, heading, tableOf(all, flip));
    });
    const byHolder = {
        ...cleared([...FILTERS, "path"]),
        metric: "held-bytes",
        by: "",
        inverted: "1",
    };
    const hasSeries = !baked && profile.times.length > 1;
    const note = h("span.note");
    watch(() => {
        const filters = /** @type {const} */ (["path", ...NARROWING]);
        const applied = isOfHolders(currentMetric()) ? ["focus", "ignore"] : [];
        note.hidden = !filters.some((name) => state[name].length > 0 && !applied.includes(name));
        note.textContent = isOfHolders(currentMetric())
            ? "All roots, not only the one in the chart"
            : "The whole heap, not only the part in the chart";
    });
    return { panel, controls: [note, hasSeries && link(byHolder, "Chart by holder")] };
}
