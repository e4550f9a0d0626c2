/* The lines of a source file, with their values and their expressions marked. */

import { barLength, h } from "../core/dom.js";
import { exact, valueIn } from "../core/format.js";
import { signColor } from "../core/theme.js";

/** @import { Expression, LineValue, Source } from "../core/types.js" */

const CHUNK = 100; // lines that the browser lays out together, when they come into sight

/** @type {(value: number, source: Source) => string} */
const colorOf = (value, { difference }) => (difference ? signColor(value) : "more");

/**
 * A line's text, with each stretch marked after the shortest expression that covers it. Columns
 * count bytes, and an expression may run on past the line's end.
 * @param {string} text
 * @param {Expression[]} expressions
 * @param {Source} source
 * @param {number} whole the value that gets the strongest shade
 */
function marked(text, expressions, source, whole) {
    if (expressions.length === 0) return [text];
    const bytes = new TextEncoder().encode(text);
    const columns = expressions.flatMap((one) => [one.first_column, one.end_column]);
    const cuts = [
        ...new Set([0, ...columns.filter((column) => column < bytes.length), bytes.length]),
    ].sort((a, b) => a - b);
    const length = (/** @type {Expression} */ one) => one.end_column - one.first_column;
    const ranked = expressions.toSorted(
        (a, b) => Number(!a.self) - Number(!b.self) || length(a) - length(b),
    );
    return cuts.slice(1).map((end, index) => {
        const piece = new TextDecoder().decode(bytes.subarray(cuts[index], end));
        const cover = ranked.find(
            (one) => one.first_column <= cuts[index] && end <= one.end_column,
        );
        if (!cover) return piece;
        const title = `Self ${valueIn(cover.self, source)}, total ${valueIn(cover.total, source)}`;
        const style = {
            "--strength": barLength(cover.self, whole),
            "--color": `var(--${colorOf(cover.self, source)})`,
        };
        return h("mark", { title, style, className: cover.self ? "self" : "" }, piece);
    });
}

/** @type {(value: number, largest: number, source: Source) => HTMLElement} */
function valueCell(value, largest, source) {
    if (!value) return h("span.value");
    const color = colorOf(value, source);
    const style = { "--length": barLength(value, largest), "--color": `var(--${color})` };
    return h("span.value", { style, title: exact(value, source.unit) }, valueIn(value, source));
}

/**
 * Without the text, only the lines that have values.
 * @param {Source} source
 * @returns {HTMLElement[]}
 */
export function listing(source) {
    const texts = source.text?.replace(/\n$/, "").split(/\r?\n/) ?? [];
    const values = new Map(source.lines.map((value) => [value.line, value]));
    const beyond = [...values.keys()].filter((line) => line > texts.length);
    const numbers = [...texts.map((_, index) => index + 1), ...beyond];
    const largest = Math.max(0, ...source.lines.map((value) => Math.abs(value.total)));
    const whole = source.difference ? largest : source.total;

    /** @type {(line: number, value: LineValue | undefined) => HTMLElement} */
    const row = (line, value) => {
        const expressions = value ? source.expressions.filter((one) => one.line === line) : [];
        return h(
            "div.row",
            { dataset: { line: `${line}` } },
            value && valueCell(value.self, largest, source),
            value && valueCell(value.total, largest, source),
            h("span.line-number", {}, `${line}`),
            h("code", {}, ...marked(texts[line - 1] ?? "", expressions, source, whole)),
        );
    };
    const chunks = [];
    for (let first = 0; first < numbers.length; first += CHUNK) {
        const rows = numbers.slice(first, first + CHUNK).map((line) => row(line, values.get(line)));
        chunks.push(h("div.chunk", { style: { "--rows": `${rows.length}` } }, ...rows));
    }
    const names = source.difference ? ["Self ±", "Total ±"] : ["Self", "Total"];
    const headings = names.map((text) => h("span.value", {}, text));
    return [h("div.row.headings", {}, ...headings, h("span.line-number", {}, "Line")), ...chunks];
}
