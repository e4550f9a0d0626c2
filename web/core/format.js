/* Amounts, times and names as people write them. The rules are those of src/base/units.c. */

import { profile } from "./profile.js";
import { visibleTimes } from "./zoom.js";

/** @import { Group, Summary } from "./types.js" */

/** @typedef {[size: number, suffix: string][]} Scale */

/** @type {Scale} */
const BYTES = ["B", "kB", "MB", "GB", "TB", "PB"].map((suffix, power) => [1000 ** power, suffix]);
/** @type {Scale} */
const MICROSECONDS = [
    [1, "µs"],
    [1e3, "ms"],
    [1e6, "s"],
];
/** @type {Scale} */
const COUNTS = ["", "k", "M", "G", "T", "P"].map((suffix, power) => [1000 ** power, suffix]);

/** @type {Record<string, Scale>} */
const SCALES = {
    bytes: BYTES,
    "byte-seconds": BYTES.map(([size, suffix]) => [size, `${suffix}·s`]),
    microseconds: MICROSECONDS,
};

/** @type {(value: number, scale: Scale) => Scale[number]} */
const stepFor = (value, scale) =>
    scale.findLast(([size]) => Math.abs(value) >= size * 0.9995) ?? scale[0];

/**
 * Like toFixed(), but an exact tie goes to the even digit, as it does in the command line's output.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
    const tie = value.toFixed(decimals + 30).match(/^(.*[02468])\.?50{29}$/);
    return tie ? tie[1] : value.toFixed(decimals);
}

const WITH_COMMAS = new Intl.NumberFormat("en-US"); // toLocaleString() is many times slower

/** @param {number} value */
export const count = (value) => WITH_COMMAS.format(Math.round(value));

/**
 * "12.3 MB", "1.25 s" or "15,822,968".
 * @param {number} value
 * @param {string} unit
 */
export function amount(value, unit) {
    if (!SCALES[unit]) return count(value);
    const [size, suffix] = stepFor(value, SCALES[unit]);
    const scaled = Math.abs(value / size);
    const decimals = size === 1 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    return `${fixed(value / size, decimals)} ${suffix}`;
}

/** @type {(value: number, unit: string) => string} */
export const change = (value, unit) => (value > 0 ? "+" : "") + amount(value, unit);

/**
 * A value of a result: signed, if that is a difference.
 * @param {number} value
 * @param {Summary} summary
 */
export const valueIn = (value, summary) =>
    (summary.difference ? change : amount)(value, summary.unit);

/** @type {(value: number, unit: string) => string} */
export const exact = (value, unit) => `${count(value)} ${unit}`;

/** @type {(part: number, whole: number) => string} */
export const share = (part, whole) => (whole ? `${fixed((100 * part) / whole, 1)}%` : "");

/** @type {(number: number, noun: string) => string} */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const inSeconds = () => profile.clock !== "count";

/**
 * A time or duration in the profile's unit.
 * @param {number} value
 * @param {boolean} bare whether a count of instructions or cycles goes without that word
 */
export function time(value, bare = false) {
    if (!inSeconds()) return bare ? count(value) : exact(value, profile.time_unit);
    return value === 0 ? "0 s" : amount(value * 1e6, "microseconds");
}

/** A point in time, with as many digits as it takes to tell apart those on the screen. */
export function moment(/** @type {number} */ value) {
    const [start, end] = visibleTimes();
    if (!inSeconds() || value < 5 * (end - start)) return time(value);
    return `${fixed(value, Math.min(9, Math.max(0, 2 - Math.floor(Math.log10(end - start)))))} s`;
}

/**
 * A round number on an axis, with no more digits than it needs.
 * @param {number} value
 * @param {number} largest on that axis, which sets the suffix
 * @param {string} unit
 */
export function axisAmount(value, largest, unit) {
    if (value === 0) return "0";
    const [size, suffix] = stepFor(largest, SCALES[unit] ?? COUNTS);
    return `${Number((value / size).toPrecision(10))} ${suffix}`.trim();
}

/** @type {(value: number, largest: number) => string} */
export const axisTime = (value, largest) =>
    inSeconds()
        ? axisAmount(value * 1e6, largest * 1e6, "microseconds")
        : axisAmount(value, largest, profile.time_unit);

/** "Live bytes" for "live-bytes". */
export const title = (/** @type {string} */ name) =>
    name
        .replace(/[-_]/g, " ")
        .replace(/^(gc|cpu|pid|rss)\b|^oc(?=aml)|^./, (start) => start.toUpperCase());

/** One of the server's phrases, with a capital and a full stop. */
export const sentence = (/** @type {string} */ text) =>
    text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/\.?$/, ".");

export const timeTitle = () =>
    ({ wall: "Time", cpu: "CPU time", count: title(profile.time_unit) })[profile.clock];

/** The last part of a path. */
export const baseName = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);

/** "shop.ml:29", or as much of it as is known. */
export const place = (/** @type {Pick<Group, "file" | "line">} */ { file, line }) =>
    file && line ? `${file}:${line}` : (file ?? "");
