/* The keys that work anywhere on the page, and the dialog that lists them. Each part registers its
 * own, so the list has just those that apply to this profile. */

import { h } from "../core/dom.js";

/** @typedef {keyof typeof sections} Section */

/** The description of each key, by section. */
const sections = {
    Views: new Map(),
    Query: new Map(),
    Time: new Map(),
    Chart: new Map(),
    "Table and flame graph": new Map(),
    "Call graph": new Map(),
    Timeline: new Map(),
    Page: new Map(),
};
/** @type {Map<string, () => void>} */
const actions = new Map();

/**
 * Lists keys that work only while their part of the page has the focus.
 * @param {Section} section
 * @param {string} keys separated by spaces
 * @param {string} description
 */
export function listKeys(section, keys, description) {
    sections[section].set(keys, description);
}

/**
 * @param {Section} section
 * @param {string} key as a keyboard event names it
 * @param {string} description
 * @param {() => void} action
 */
export function shortcut(section, key, description, action) {
    listKeys(section, key, description);
    actions.set(key, action);
}

/** @param {[string, Map<string, string>]} section */
function sectionList([heading, keys]) {
    const entries = [...keys].flatMap(([names, description]) => [
        h("dt", {}, ...names.split(" ").map((name) => h("kbd", {}, name))),
        h("dd", {}, description),
    ]);
    return keys.size > 0 && h("section", {}, h("h3", {}, heading), h("dl", {}, ...entries));
}

export function showHelp() {
    const close = h("button", { onclick: () => dialog.close() }, "Close");
    const dialog = h(
        "dialog.help",
        { ariaLabel: "Keys", onclose: () => dialog.remove() },
        h("div.bar", {}, h("h2", {}, "Keys"), close),
        h("div.sections", {}, ...Object.entries(sections).map(sectionList)),
    );
    document.body.append(dialog);
    dialog.showModal();
}

addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const altGraph = event.getModifierState("AltGraph");
    if (!altGraph && (event.ctrlKey || event.metaKey || event.altKey)) return;
    if (target.closest("dialog, .menu")) return;
    if (target.matches("select, input:not([type=checkbox])")) {
        if (event.key === "Escape") target.blur();
    } else if (actions.has(event.key)) {
        event.preventDefault();
        actions.get(event.key)?.();
    }
});
