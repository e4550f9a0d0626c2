/* Histograms of the selected blocks' sizes and lifetimes, and the filters on blocks. */

import { barLength, fill, h } from "../core/dom.js";
import { amount, exact, valueIn } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import { isLevel, profile, selectionQuery } from "../core/profile.js";
import { state, update, watch } from "../core/state.js";
import { signColor } from "../core/theme.js";
import { afterClick, refusalOf, whileBusy } from "../core/trying.js";
import { checkbox, choice, fieldError, labelled, link } from "../parts/controls.js";
import { fewSamplesMark } from "../parts/frames.js";
import { announceTask } from "../parts/notices.js";
import { pinnedMoment } from "../parts/selection.js";

/** @import { TextName } from "../core/state.js" */
/** @import { Ask, Bin, Histogram } from "../core/types.js" */

/** @typedef {{all: Histogram, reason?: string}} Data */

/** @type {(name: TextName, label: string, example: string) => HTMLElement} */
function textFilter(name, label, example) {
    const input = h("input", { name, placeholder: `e.g. ${example}`, spellcheck: false });
    const error = fieldError(input);
    /** The filter that the field last showed. What was typed since stays until that changes. */
    let shown = "";
    const commit = async () => {
        const before = shown;
        const changes = { [name]: input.value.trim() };
        const refusal = await refusalOf(changes);
        await afterClick();
        if (shown !== before) return; // the click has set this filter itself
        error.show(refusal);
        if (!refusal) update(changes);
        else if (!input.isConnected) throw new Error(refusal);
    };
    input.onchange = () => announceTask("Setting the filter", whileBusy(commit));
    watch(() => {
        if (state[name] === shown) return;
        input.value = shown = state[name];
        error.show("");
    });
    return h("div.typed", {}, labelled(label, input), error.element);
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

/** @type {(value: number, neverFreed: number, largest: number) => HTMLElement} */
function bar(value, neverFreed, largest) {
    const style = { width: barLength(value, largest) };
    if (value < 0) return h("span.length.shrank", { style });
    const width = barLength(Math.max(0, neverFreed), value);
    return h("span.length", { style }, h("span.never-freed", { style: { width } }));
}

/** A bar for each run, with its amount. @type {(bin: Bin, largest: number, unit: string) => HTMLElement} */
function bothBars(bin, largest, unit) {
    const runs = /** @type {const} */ (["old", "new"]).map((run) => {
        const value = bin[run] ?? 0;
        return h(
            "span.track",
            { className: run },
            bar(value, bin[`${run}_uncollected`] ?? 0, largest),
            value !== 0 && h("small", { title: exact(value, unit) }, amount(value, unit)),
        );
    });
    return h("span.runs", {}, ...runs);
}

/** @param {Histogram} all */
function neverFreedNote({ lifetime, unit, difference }) {
    const kept = lifetime.some((bin) => bin.uncollected || bin.old_uncollected);
    if (!kept) return null;
    const sum = lifetime.reduce((part, bin) => part + (bin.new_uncollected ?? bin.uncollected), 0);
    const some = sum > 0 && !difference ? `Of this, ${amount(sum, unit)} was` : "Some blocks were";
    const text = `${some} never freed. Such a block counts by its age at the end of the run, and may have lived much longer.`;
    return h("p.note", {}, text);
}

/** @type {(name: "size" | "lifetime", heading: string, all: Histogram) => HTMLElement} */
function histogram(name, heading, all) {
    const lengths = all[name].flatMap((bin) => [bin.value, bin.old ?? 0, bin.new ?? 0]);
    const largest = Math.max(...lengths.map(Math.abs));
    /** @param {Bin} bin */
    const entry = (bin) => {
        const bars = profile.base
            ? bothBars(bin, largest, all.unit)
            : h(
                  "span.track",
                  {},
                  bar(bin.value, bin.uncollected, largest),
                  bin.value !== 0 && fewSamplesMark(bin),
              );
        const className = all.difference ? signColor(bin.value) : "";
        const row = link(
            { [name]: bin.filter, ...pinnedMoment(all) },
            h("span.bin", {}, bin.label),
            bars,
            h(
                "span.number",
                { title: exact(bin.value, all.unit), className },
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
        name === "lifetime" && neverFreedNote(all),
    );
}

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    const all = await ask("histogram", selectionQuery());
    return { all, reason: all.size.length > 0 ? undefined : await whyEmpty(ask, selectionQuery()) };
}

/** @returns {import("../parts/tabs.js").View} */
export function createBlocks() {
    /** @type {Panel<Data>} */
    const panel = new Panel(load, ({ all, reason }) => {
        if (reason) return reason;
        const sizes = histogram("size", "By size", all);
        return fill(panel.content, sizes, histogram("lifetime", "By lifetime", all));
    });
    panel.content.classList.add("histograms");
    panel.element.prepend(filterForm());
    /** @type {(className: string, text: string) => HTMLElement} */
    const key = (className, text) =>
        h("span.frame.note", {}, h("span.swatch", { className }), text);
    const shrank = key("shrank", "shrank");
    watch(() => (shrank.hidden = !isLevel() || !(state.from || state.to)));
    const controls = [
        h("span.note", {}, "Click a bar to keep its blocks"),
        Boolean(profile.base) && key("old", "before"),
        key("freed", profile.base ? "after" : "freed"),
        key("never-freed", "never freed"),
        shrank,
    ];
    return { panel, controls };
}
