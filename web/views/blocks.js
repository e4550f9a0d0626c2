/* Histograms of the selected blocks' sizes and lifetimes, and the filters on blocks. */

import { barLength, fill, h } from "../core/dom.js";
import { exact, valueIn } from "../core/format.js";
import { Panel, nothingSelected } from "../core/panel.js";
import { profile, selectionQuery } from "../core/profile.js";
import { state, update, watch } from "../core/state.js";
import { checkbox, choice, labelled, link } from "../parts/controls.js";
import { fewSamplesMark, swatch } from "../parts/frames.js";

/** @import { TextName } from "../core/state.js" */
/** @import { Bin, Histogram } from "../core/types.js" */

/** @type {(name: TextName, label: string, example: string) => HTMLElement} */
function textFilter(name, label, example) {
    const input = h("input", { name, placeholder: `e.g. ${example}`, spellcheck: false });
    input.onchange = () => update({ [name]: input.value.trim() });
    watch(() => (input.value = state[name]));
    return labelled(label, input);
}

function filterForm() {
    return h(
        "div.block-filters",
        { role: "group", ariaLabel: "Block filters" },
        textFilter("allocated", "Allocated", "1s..2s"),
        textFilter("collected", "Collected", "..2s"),
        textFilter("lifetime", "Lifetime", "10ms.."),
        textFilter("size", "Size", "64..1kB"),
        textFilter("domain", "Domain", "0"),
        labelled(
            "Heap",
            choice("heap", [
                ["", "Any"],
                ["minor", "Minor"],
                ["major", "Major"],
                profile.traits.watches_process ? ["native", "Native"] : ["external", "External"],
            ]),
        ),
        checkbox("promoted", "Promoted", "Only blocks that moved from the minor heap to the major"),
    );
}

/** @type {(name: "size" | "lifetime", heading: string, all: Histogram) => HTMLElement} */
function histogram(name, heading, all) {
    const largest = Math.max(...all[name].map((bin) => Math.abs(bin.value)));
    /** @param {Bin} bin */
    const entry = (bin) => {
        const kept = h("span", { style: { width: barLength(bin.uncollected, bin.value) } });
        const row = link(
            { [name]: `${bin.low}..${bin.high}` },
            h("span.bin", {}, bin.label),
            h(
                "span.track",
                {},
                h("span.length", { style: { width: barLength(bin.value, largest) } }, kept),
                bin.value !== 0 && fewSamplesMark(bin),
            ),
            h(
                "span.number",
                { title: exact(bin.value, all.unit) },
                bin.value !== 0 && valueIn(bin.value, all),
            ),
        );
        row.dataset.focus = `${name} ${bin.low}`;
        return h("li", {}, row);
    };
    return h(
        "section",
        { ariaLabel: heading },
        h("h3", {}, heading),
        h("ol", {}, ...all[name].map(entry)),
    );
}

/** @returns {import("../parts/tabs.js").View} */
export function createBlocks() {
    /** @type {Panel<Histogram>} */
    const panel = new Panel(
        (ask) => ask("histogram", selectionQuery()),
        (all) => {
            if (all.size.length === 0) return nothingSelected();
            return fill(
                panel.content,
                histogram("size", "By size", all),
                histogram("lifetime", "By lifetime", all),
            );
        },
    );
    panel.content.classList.add("histograms");
    panel.element.prepend(filterForm());
    const controls = [
        h("span.note", {}, "Click a bar to keep its blocks"),
        h("span.frame.note", {}, swatch("more"), "never freed"),
        h("span.frame.note", {}, swatch("less"), "freed"),
    ];
    return { panel, controls };
}
