/* The controls that all views follow: metric, grouping and filters. */

import { baked, bakedMoments } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import { title } from "../core/format.js";
import {
    FILTERS,
    currentGrouping,
    currentMetric,
    findMetric,
    isOfHolders,
    profile,
    watchProfile,
} from "../core/profile.js";
import { BLOCK_FILTERS, PATTERNS, cleared, state, update, watch } from "../core/state.js";
import { refusalOf, whileBusy } from "../core/trying.js";
import { checkbox, choice, fieldError, labelled } from "./controls.js";
import { shortcut } from "./shortcuts.js";

/** @import { Changes } from "../core/state.js" */

const GROUPINGS = ["site", "line", "function", "symbol", "file", "module"];
const PLACEHOLDERS = {
    focus: "Keep stacks that match…",
    ignore: "Drop stacks that match…",
    hide: "Remove frames that match…",
};

/** @param {HTMLSelectElement} select */
function chooseNext(select) {
    select.selectedIndex = (select.selectedIndex + 1) % select.length;
    select.dispatchEvent(new Event("change"));
}

function metricChoice() {
    const select = choice("metric", [], () => currentMetric().name);
    // A recording gains the metrics of holders with its first heap snapshot.
    watchProfile(() => {
        const names = profile.metrics
            .map((metric) => metric.name)
            .filter((name) => !baked || bakedMoments(name).length > 0);
        if (names.length === select.length) return;
        fill(select, ...names.map((value) => h("option", { value }, title(value))));
        select.value = currentMetric().name;
    });
    // The paths of holders are read from their roots, and stacks from where they allocate.
    select.onchange = () => {
        const toHolders = isOfHolders(findMetric(select.value) ?? currentMetric());
        const turns = !baked && toHolders !== isOfHolders(currentMetric());
        const direction = turns && { ...cleared(["path"]), inverted: toHolders ? "1" : "" };
        update({ metric: select.value, ...direction });
    };
    shortcut("Query", "m", "Next metric", () => chooseNext(select));
    return labelled("Metric", select);
}

function groupingChoice() {
    const select = choice(
        "by",
        GROUPINGS.map((name) => [name, title(name)]),
        currentGrouping,
    );
    shortcut("Query", "g", "Next grouping", () => chooseNext(select));
    return labelled("Group by", select);
}

function userCodeSwitch() {
    const control = checkbox(
        "user-code",
        "My code only",
        "Hide the runtime and common libraries, so that their cost lands on the line that calls them",
    );
    shortcut("Query", "u", "My code only", () => control.click());
    return control;
}

function patternForm() {
    const options = Object.keys(PLACEHOLDERS).map((value) => h("option", { value }, title(value)));
    const kind = h("select", { ariaLabel: "Kind of filter" }, ...options);
    const input = h("input", {
        ariaLabel: "Filter pattern",
        title: "A regular expression, tried on names, symbols, files and lines",
        placeholder: PLACEHOLDERS.focus,
        spellcheck: false,
    });
    const name = () => /** @type {keyof typeof PLACEHOLDERS} */ (kind.value);
    kind.onchange = () => (input.placeholder = PLACEHOLDERS[name()]);
    shortcut("Query", "f", "Type a pattern to focus, ignore or hide", () => input.focus());
    const error = fieldError(input);
    const add = async () => {
        const [filter, pattern] = [name(), input.value];
        const refusal = await refusalOf({ [filter]: [pattern] });
        error.show(refusal);
        if (refusal) return;
        update({ [filter]: [...new Set([...state[filter], pattern])] });
        if (input.value === pattern) input.value = "";
    };
    const fields = h("div.pattern", {}, kind, input, h("button", {}, "Add"));
    const form = h("form.pattern-form", {}, fields, error.element);
    form.onsubmit = (event) => {
        event.preventDefault();
        if (input.value) whileBusy(add);
    };
    return form;
}

/** @type {(name: string, value: string, removal: Changes) => HTMLElement} */
function chip(name, value, removal) {
    const text = `${name} ${value}`.trim();
    return h(
        "button.chip",
        { ariaLabel: `Remove ${text}`, dataset: { focus: text }, onclick: () => update(removal) },
        name,
        value && h("code", {}, value),
    );
}

function filterChips() {
    const row = h("div.chips", { role: "group", ariaLabel: "Filters in use" });
    const clear = () => update(cleared(FILTERS));
    shortcut("Query", "x", "Remove all filters", clear);
    watch(() => {
        const chips = [
            ...PATTERNS.flatMap((name) =>
                state[name].map((pattern) =>
                    chip(name, pattern, {
                        [name]: state[name].filter((other) => other !== pattern),
                    }),
                ),
            ),
            ...BLOCK_FILTERS.filter((name) => state[name]).map((name) =>
                chip(name, name === "promoted" ? "" : state[name], cleared([name])),
            ),
        ];
        fill(
            row,
            ...chips,
            chips.length > 1 && h("button.quiet", { onclick: clear }, "Remove all"),
        );
    });
    return row;
}

export function createToolbar() {
    const toolbar = h("div.toolbar", { role: "group", ariaLabel: "Query" }, metricChoice());
    if (!baked) toolbar.append(groupingChoice(), userCodeSwitch(), patternForm(), filterChips());
    return toolbar;
}
