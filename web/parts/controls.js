/* Links and labelled controls that show a part of the state and change it. */

import { h, onKeys } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { addressAfter, amend, state, update, watch } from "../core/state.js";
import { pannedBy, zoomedAround, zoomedBy } from "../core/zoom.js";
import { shortcut } from "./shortcuts.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Changes, TextName } from "../core/state.js" */

/**
 * A link to another state of the page, which can also be copied or opened in a new tab.
 * @param {Changes} changes
 * @param {Child[]} children
 */
export function link(changes, ...children) {
    return linkVia(update, changes, ...children);
}

/**
 * The same, with another way to make the changes in this page.
 * @param {(changes: Changes) => void} follow
 * @param {Changes} changes
 * @param {Child[]} children
 */
export function linkVia(follow, changes, ...children) {
    const anchor = h("a", { href: addressAfter(changes) }, ...children);
    anchor.onfocus = anchor.onpointerenter = () => (anchor.href = addressAfter(changes));
    anchor.onclick = (event) => {
        event.stopPropagation();
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        follow(changes);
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

/**
 * A box for the text that a view looks for, which takes effect as it is typed.
 * @param {(step: number) => void} [goToMatch] gets 1 for Enter, and -1 with Shift
 */
export function searchBox(goToMatch) {
    const input = h("input", { type: "search", ariaLabel: "Search", placeholder: "Search names" });
    if (goToMatch) input.onkeydown = onKeys({ Enter: (key) => goToMatch(key.shiftKey ? -1 : 1) });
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
    const zoomIn = button("+", "+", "Zoom in", () => zoomedAround(pivot()));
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
 * @param {string} summary says how many the others are
 * @param {Child} [tail] stands for those that are not among the items
 */
export function foldedList(tag, items, shown, summary, tail) {
    const rest = items.slice(shown);
    return [
        h(tag, {}, ...items.slice(0, shown)),
        rest.length > 0 && h("details", {}, h("summary", {}, summary), h(tag, {}, ...rest), tail),
    ];
}

/**
 * The line under a field that says what is wrong with its text. It lies over the page, and so moves
 * nothing. Typing takes it away.
 * @param {HTMLInputElement} input
 */
export function fieldError(input) {
    const element = h("p.field-error", { role: "alert", hidden: true });
    /** @param {string} message "" for none */
    const show = (message) => {
        element.textContent = message && sentence(message);
        element.hidden = !message;
        input.ariaInvalid = message ? "true" : null;
    };
    input.addEventListener("input", () => show(""));
    return { element, show };
}

/** For a view that does not follow the path, and so may show more than the chart above it. */
export function pathNote() {
    const note = h("span.note", {}, "Counts all stacks, not only the part in the chart");
    watch(() => (note.hidden = state.path.length === 0));
    return note;
}
