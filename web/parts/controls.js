/* Links and labelled controls that show a part of the state and change it. */

import { h } from "../core/dom.js";
import { addressAfter, amend, state, update, watch } from "../core/state.js";
import { pannedBy, zoomedBy } from "../core/zoom.js";
import { shortcut } from "./shortcuts.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Changes, TextName } from "../core/state.js" */

/**
 * A link to another state of the page, which can also be copied or opened in a new tab.
 * @param {Changes} changes
 * @param {Child[]} children
 */
export function link(changes, ...children) {
    const anchor = h("a", { href: addressAfter(changes) }, ...children);
    anchor.onfocus = anchor.onpointerenter = () => (anchor.href = addressAfter(changes));
    anchor.onclick = (event) => {
        event.stopPropagation();
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        update(changes);
    };
    return anchor;
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const labelled = (label, control) => h("label.field", {}, h("span", {}, label), control);

/**
 * @param {TextName} name
 * @param {[value: string, text: string][]} options
 * @param {() => string} [current]
 */
export function choice(name, options, current = () => state[name]) {
    const select = h(
        "select",
        { name, onchange: () => update({ [name]: select.value }) },
        ...options.map(([value, text]) => h("option", { value }, text)),
    );
    watch(() => (select.value = current()));
    return select;
}

/**
 * @param {TextName} name
 * @param {string} label
 * @param {string} title
 */
export function checkbox(name, label, title) {
    const input = h("input", { type: "checkbox", name });
    input.onchange = () => update({ [name]: input.checked ? "1" : "" });
    watch(() => (input.checked = Boolean(state[name])));
    return h("label.check", { title }, input, label);
}

/** A box for the text that a view looks for, which takes effect as it is typed. */
export function searchBox() {
    const input = h("input", { type: "search", ariaLabel: "Search", placeholder: "Search names" });
    input.oninput = () => amend({ search: input.value });
    watch(() => input.value !== state.search && (input.value = state.search));
    return input;
}

/**
 * Buttons side by side, of which at most one is pressed.
 * @param {string} label
 * @param {{text: string, title: string, pressed: () => boolean, press: () => void}[]} options
 */
export function segmented(label, options) {
    const buttons = options.map(({ text, title, pressed, press }) => {
        const button = h("button", { title, onclick: press }, text);
        watch(() => (button.ariaPressed = `${pressed()}`));
        return button;
    });
    return h("div.segmented", { role: "group", ariaLabel: label }, ...buttons);
}

/**
 * The choice of the end from which stacks are read.
 * @param {() => boolean} isInverted
 * @param {(inverted: boolean) => void} set
 */
export function directionSwitch(isInverted, set) {
    return segmented(
        "Direction",
        [false, true].map((inverted) => ({
            text: inverted ? "Top down" : "Bottom up",
            title: inverted
                ? "Start from the outermost frames, and go on to what they call"
                : "Start from the innermost frames, and go on to their callers",
            pressed: () => isInverted() === inverted,
            press: () => set(inverted),
        })),
    );
}

/** @param {() => number | undefined} pivot the time to zoom around */
export function zoomButtons(pivot) {
    /** @type {(key: string, text: string, label: string, changes: () => Changes) => HTMLButtonElement} */
    const button = (key, text, label, changes) => {
        const press = () => update(changes());
        shortcut("Time", key, label, press);
        return h("button", { ariaLabel: label, title: `${label} (${key})`, onclick: press }, text);
    };
    const zoomIn = button("+", "+", "Zoom in", () => zoomedBy(2, pivot()));
    const whileZoomed = [
        button("-", "−", "Zoom out", () => zoomedBy(0.5)),
        button("[", "‹", "Show earlier times", () => pannedBy(-0.5)),
        button("]", "›", "Show later times", () => pannedBy(0.5)),
        button("0", "Reset", "Reset zoom", () => ({ zoom: "" })),
    ];
    watch(() => whileZoomed.forEach((element) => (element.disabled = !state.zoom)));
    return h("div.segmented", { role: "group", ariaLabel: "Zoom" }, zoomIn, ...whileZoomed);
}

/**
 * A list's first items, and any others behind a line that unfolds them.
 * @param {"ol" | "ul"} tag
 * @param {HTMLElement[]} items
 * @param {number} shown
 * @param {boolean} isCut whether there may be more than these items
 */
export function foldedList(tag, items, shown, isCut) {
    const rest = items.slice(shown);
    const summary = isCut ? `The next ${rest.length}` : `${rest.length} more`;
    return [
        h(tag, {}, ...items.slice(0, shown)),
        rest.length > 0 && h("details", {}, h("summary", {}, summary), h(tag, {}, ...rest)),
    ];
}
