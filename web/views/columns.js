/* The columns of the ranked table. One of them is its measure: the bars, the sparklines, Before and
 * After, and the rows that a row opens to all follow that one, and their headings name it. */

import { barLength, h } from "../core/dom.js";
import { amount, change, exact, share, title } from "../core/format.js";
import {
    comparesGrowth,
    currentGrouping,
    isInverted,
    isWholeRun,
    profile,
} from "../core/profile.js";
import { state, update } from "../core/state.js";
import { bandColor, signColor } from "../core/theme.js";
import { sparkline } from "../draw/spark.js";

/** @import { Row, Top } from "../core/types.js" */

/** @typedef {{self: number, total: number, before: number}} Amounts */

/** @typedef {object} Columns
 * @property {Top} top the table's first level
 * @property {"self" | "total"} measure
 * @property {("self" | "total")[]} shown
 * @property {number} whole what a full bar stands for
 */

const NAMES = { self: "Self", total: "Total" };
const HINTS = { self: "In this frame itself", total: "In this frame and all it calls" };

/**
 * The column that the table follows. From the top down, a row opens to all that it calls.
 * @param {Top["path"] | string[]} path
 */
export function measureOf(path) {
    return isInverted() || path.length > 0 || state.sort === "total" ? "total" : "self";
}

/**
 * @param {Top} top
 * @param {number[]} others the measures of any rows that are not among its own
 * @returns {Columns}
 */
export function columnsOf(top, others) {
    const measure = measureOf(top.path);
    // A caller has only one amount: what came through it.
    const hasSelf = isInverted() || top.path.length === 0;
    const measures = [...top.rows.map((row) => row[measure]), ...others];
    const largest = measures.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const whole = top.difference ? largest : top.total;
    return { top, measure, shown: hasSelf ? ["self", "total"] : ["total"], whole };
}

/** @type {(text: string, order: string, hint: string, isSorted: boolean) => HTMLElement} */
function sortHeading(text, order, hint, isSorted) {
    const direction = order === "name" ? "ascending" : "descending";
    const onclick = () => update({ sort: order });
    return h(
        "th",
        { className: order === "name" ? "" : "number", ariaSort: isSorted ? direction : null },
        h("button", { onclick, title: hint, dataset: { focus: `sort ${order}` } }, text),
    );
}

/** @param {Columns} columns */
export function headings({ top, measure, shown }) {
    const isAlone = shown.length === 1;
    const order = state.sort === "name" || !isAlone ? state.sort || measure : measure;
    /** @type {(text: string) => string} */
    const measured = (text) => (isAlone ? title(text) : `${NAMES[measure]} ${text}`);
    const growth = comparesGrowth() ? "growth " : "";
    const amounts = shown.map((name) => {
        const plain = isAlone ? "Amount" : NAMES[name];
        const changed = isAlone ? "Change" : `${NAMES[name]} change`;
        const hint = isAlone ? "The part that came through this caller" : HINTS[name];
        return sortHeading(top.difference ? changed : plain, name, hint, order === name);
    });
    return h(
        "tr",
        {},
        sortHeading(title(currentGrouping()), "name", "Sort by name", order === "name"),
        top.difference && h("th.number", {}, measured(`${growth}before`)),
        top.difference && h("th.number", {}, measured(`${growth}after`)),
        ...amounts,
        h("th.share", { ariaLabel: measured("share") }, !top.difference && measured("share")),
        !isWholeRun() &&
            h("th.trend", {}, profile.base ? "After, over time" : measured("over time")),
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

/** @type {(value: number, color: string, columns: Columns) => HTMLElement} */
function shareCell(value, color, { top, whole }) {
    const background = `var(--${top.difference ? signColor(value) : color})`;
    const bar = h("span", { style: { width: barLength(value, whole), background } });
    const part = !top.difference && h("span", {}, share(value, whole));
    return h("td.share", {}, h("div", {}, h("span.meter", {}, bar), part));
}

/**
 * The cells between a row's name and its menu.
 * @param {Row} row
 * @param {boolean} isCaller whether it splits the measure of the row above, and so has only that
 * @param {Columns} columns
 */
export function amountCells(row, isCaller, columns) {
    const { top, measure, shown } = columns;
    const before = row[`old_${measure}`] ?? 0;
    const color = bandColor(row);
    return [
        top.difference && numberCell(before, top, comparesGrowth()),
        top.difference && numberCell(before + row[measure], top, comparesGrowth()),
        ...shown.map((name) =>
            isCaller && name !== measure ? h("td") : numberCell(row[name], top, top.difference),
        ),
        shareCell(row[measure], color ?? "other", columns),
        !isWholeRun() && h("td.trend", {}, sparkline(row.spark, color ?? "muted")),
    ];
}

/**
 * The same cells for a row that is not one of the answer's, and has only some of its amounts.
 * @type {(amounts: Partial<Amounts>, columns: Columns) => (HTMLElement | false | undefined)[]}
 */
export function partialCells(amounts, columns) {
    const { top, measure, shown } = columns;
    const measured = amounts[measure];
    const { before } = amounts;
    const ends =
        before === undefined || measured === undefined
            ? [h("td", { colSpan: 2 })]
            : [
                  numberCell(before, top, comparesGrowth()),
                  numberCell(before + measured, top, comparesGrowth()),
              ];
    return [
        ...(top.difference ? ends : []),
        ...shown.map((name) => {
            const value = amounts[name];
            return value === undefined ? h("td") : numberCell(value, top, top.difference);
        }),
        measured === undefined ? h("td.share") : shareCell(measured, "other", columns),
        !isWholeRun() && h("td.trend"),
    ];
}
