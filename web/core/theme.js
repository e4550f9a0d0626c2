/* Light and dark, and the colours of names. The colours themselves are in css/base.css. */

import { h } from "./dom.js";
import { isFrame } from "./profile.js";

/** @import { Group } from "./types.js" */

export const BAND_COUNT = 8;

const systemDark = matchMedia("(prefers-color-scheme: dark)");
/** The colour that each name had when it was last a band. @type {Map<string, number>} */
const lastColors = new Map();
/** The colours of the chart's present bands. @type {Map<string, number>} */
let bandOfName = new Map();
/** @type {Map<string, string>} */
const resolved = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener called when whatever has been drawn needs other colours */
export function onColorChange(listener) {
    listeners.push(listener);
}

function announce() {
    for (const listener of listeners) listener();
}

function announceTheme() {
    resolved.clear();
    announce();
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
    systemDark.onchange = announceTheme;
}

export function toggleTheme() {
    const { style } = document.documentElement;
    const dark = style.colorScheme ? style.colorScheme === "dark" : systemDark.matches;
    style.colorScheme = dark ? "light" : "dark";
    withStorage((storage) => storage.setItem("theme", style.colorScheme));
    announceTheme();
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
 * Gives each of a chart's bands a colour of its own. A name gets back the one that it had before,
 * unless a larger band has taken that.
 * @param {Group[]} bands the largest first
 */
export function assignColors(bands) {
    const names = bands.filter(isFrame).map((band) => band.name);
    const free = new Set(Array(BAND_COUNT).keys());
    /** @type {Map<string, number>} */
    const colors = new Map();
    // The bands that are on the screen already choose first.
    for (const earlier of [bandOfName, lastColors]) {
        for (const name of names) {
            const color = earlier.get(name);
            if (color !== undefined && !colors.has(name) && free.delete(color))
                colors.set(name, color);
        }
    }
    for (const name of names.filter((other) => !colors.has(other))) {
        const [color] = free;
        free.delete(color);
        colors.set(name, color);
    }

    const isSame = colors.size === bandOfName.size && names.every((name) => bandOfName.has(name));
    bandOfName = colors;
    for (const [name, color] of colors) lastColors.set(name, color);
    if (!isSame) announce();
}

/**
 * The name of a group's colour, if it is a band of the chart.
 * @param {{name: string}} group
 */
export function bandColor({ name }) {
    return bandOfName.has(name) ? `band-${bandOfName.get(name)}` : undefined;
}

/** A pale colour that is the same for the same text, for what is not a band. */
export function tintColor(/** @type {string} */ text) {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) % 65521;
    return `tint-${hash % 6}`;
}

/** The name of the colour for a change: one hue for more, another for less. */
export const signColor = (/** @type {number} */ value) =>
    value > 0 ? "more" : value < 0 ? "less" : "other";
