/* Light and dark, and the colours of names. The colours themselves are in css/base.css. */

import { h } from "./dom.js";
import { isFrame } from "./profile.js";

/** @import { Group } from "./types.js" */

export const BAND_COUNT = 8;

const systemDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, number>} */
const bandOfName = new Map();
/** @type {Map<string, string>} */
const resolved = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener called when whatever has been drawn needs other colours */
export function onColorChange(listener) {
    listeners.push(listener);
}

function announce() {
    resolved.clear();
    for (const listener of listeners) listener();
}

/**
 * Runs `use` unless the browser forbids storage, in which case a choice lasts until reloading.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
    try {
        use(localStorage);
    } catch (error) {
        if (!(error instanceof DOMException)) throw error;
    }
}

export function restoreTheme() {
    withStorage((storage) => {
        document.documentElement.style.colorScheme = storage.getItem("theme") ?? "";
    });
    systemDark.onchange = announce;
}

export function toggleTheme() {
    const { style } = document.documentElement;
    const dark = style.colorScheme ? style.colorScheme === "dark" : systemDark.matches;
    style.colorScheme = dark ? "light" : "dark";
    withStorage((storage) => storage.setItem("theme", style.colorScheme));
    announce();
}

/**
 * A colour of the style sheet, such as "band-3", in a form that a canvas takes.
 * @param {string} name
 */
export function ink(name) {
    let color = resolved.get(name);
    if (!color) {
        const probe = document.body.appendChild(h("i", { style: { color: `var(--${name})` } }));
        color = getComputedStyle(probe).color;
        probe.remove();
        resolved.set(name, color);
    }
    return color;
}

/**
 * Gives a colour for good to each of a chart's bands that has none: one that the chart does not
 * use yet, and otherwise the least used.
 * @param {Group[]} bands
 */
export function assignColors(bands) {
    const fresh = bands.filter((band) => isFrame(band) && !bandOfName.has(band.name));
    for (const { name } of fresh) {
        const uses = new Array(BAND_COUNT).fill(0);
        for (const band of bandOfName.values()) uses[band]++;
        for (const other of bands) {
            const band = bandOfName.get(other.name);
            if (band !== undefined) uses[band] += bandOfName.size;
        }
        bandOfName.set(name, uses.indexOf(Math.min(...uses)));
    }
    if (fresh.length > 0) announce();
}

/**
 * The name of a group's colour, if it has been a band of the chart.
 * @param {{name: string}} group
 */
export function bandColor({ name }) {
    return bandOfName.has(name) ? `band-${bandOfName.get(name)}` : undefined;
}

/** A pale colour that is the same for the same text, for what has never been a band. */
export function tintColor(/** @type {string} */ text) {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) % 65521;
    return `tint-${hash % 6}`;
}

/** The name of the colour for a change: one hue for more, another for less. */
export const signColor = (/** @type {number} */ value) =>
    value > 0 ? "more" : value < 0 ? "less" : "other";
