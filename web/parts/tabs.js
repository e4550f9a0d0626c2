/* The tabs under the chart. Only the view that is open asks for anything. */

import { baked } from "../core/baked.js";
import { fill, h, moveFocus, onKeys } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { isOfHolders, isOneMoment, isWholeRun, profile } from "../core/profile.js";
import { state, update, watch } from "../core/state.js";
import { createBlocks } from "../views/blocks.js";
import { createCallers } from "../views/callers.js";
import { createCounters } from "../views/counters.js";
import { createFlame } from "../views/flame.js";
import { createGraph } from "../views/graph.js";
import { createHolders } from "../views/holders.js";
import { createSource } from "../views/source.js";
import { createTable } from "../views/table.js";
import { createTimeline } from "../views/timeline.js";
import { listKeys, shortcut } from "./shortcuts.js";

/**
 * @typedef {object} View
 * @property {(HTMLElement | false)[]} controls shown beside the tabs
 * @property {{element: HTMLElement, refresh: () => void}} panel
 */

/** The views that have something to say about this profile; the first is the default. */
function availableViews() {
    const hasCounters = profile.counters.length > 0 && !isOneMoment();
    const views = [
        { name: "table", text: "Table", create: createTable, when: true },
        { name: "flame", text: "Flame graph", create: createFlame, when: true },
        { name: "graph", text: "Call graph", create: createGraph, when: true },
        { name: "callers", text: "Callers", create: createCallers, when: !baked },
        { name: "source", text: "Source", create: createSource, when: !baked },
        { name: "gc", text: "GC", create: createCounters, when: hasCounters },
        {
            name: "blocks",
            text: "Blocks",
            create: createBlocks,
            when: !baked && profile.traits.has_blocks,
        },
        {
            name: "timeline",
            text: "Timeline",
            create: createTimeline,
            when: !baked && profile.traits.has_spans,
        },
    ];
    const { traits } = profile;
    // A recording that is still being written may yet get its first heap snapshot.
    const when = traits.has_holders || (traits.watches_process && traits.runs_ocaml && !baked);
    const holders = { name: "holders", text: "Holders", create: createHolders, when };
    if (isOfHolders(profile.metrics[0])) views.unshift(holders);
    else views.push(holders);
    return views.filter((view) => view.when);
}

/** @type {(controls: HTMLElement, body: HTMLElement) => void} */
function addViewKeys(controls, body) {
    const section = "Table and flame graph";
    /** @type {(parent: HTMLElement, selector: string) => HTMLElement | null} */
    const find = (parent, selector) => parent.querySelector(selector);
    shortcut("Views", "v", "Go into the open view", () =>
        (find(body, "[tabindex='0']") ?? find(body, "a, button, input"))?.focus(),
    );
    shortcut(section, "/", "Search; Enter then goes to a match", () =>
        find(controls, "[type=search]")?.focus(),
    );
    shortcut(section, "i", "Turn the stacks round", () =>
        find(controls, "[aria-pressed=false]")?.click(),
    );
    listKeys(section, "↑ ↓ ← →", "Move; in the table, expand and collapse");
    listKeys(section, "Enter", "Drill into the row, or zoom to the box");
    if (!baked) listKeys(section, ".", "Open the frame's menu");
}

/** In a comparison, the run whose values are unknown. The other's would pass for the difference. */
function runWithoutSnapshots() {
    if (!profile.base || !profile.traits.takes_snapshots || isWholeRun()) return undefined;
    return [profile, profile.base].find((run) => run.times.length === 0);
}

export function createTabs() {
    const controls = h("div.bar.view-controls");
    const body = h("div.view", { role: "tabpanel" });
    const views = availableViews().map(({ name, text, create }, index) => {
        const open = () => update({ view: name });
        shortcut("Views", `${index + 1}`, text, open);
        return { name, tab: h("button", { role: "tab", onclick: open }, text), ...create() };
    });
    const tabs = views.map((view) => view.tab);
    const tabList = h("div.tabs", { role: "tablist", ariaLabel: "Views" }, ...tabs);
    tabList.onkeydown = onKeys({
        ArrowLeft: () => moveFocus(tabs, -1),
        ArrowRight: () => moveFocus(tabs, 1),
    });
    addViewKeys(controls, body);
    const { callers } = profile.notes;
    const warning =
        callers && h("p.notice.warning", {}, h("b", {}, "Warning: "), sentence(callers));
    const unknown = h("p.message");
    watch(() => {
        const view = views.find(({ name }) => name === state.view) ?? views[0];
        for (const tab of tabs) {
            tab.ariaSelected = `${tab === view.tab}`;
            tab.tabIndex = tab === view.tab ? 0 : -1;
        }
        if (view.panel.element.parentNode !== body) {
            body.ariaLabel = view.tab.textContent;
            fill(controls, ...view.controls);
            fill(body, view.panel.element);
        }
        const lacking = view.name === "gc" ? undefined : runWithoutSnapshots();
        unknown.textContent = `${lacking?.name} has no snapshots, so the difference is unknown.`;
        unknown.hidden = !lacking;
        body.hidden = Boolean(lacking);
        if (warning) warning.hidden = view.name === "gc";
        view.panel.refresh();
    });
    return h(
        "section.card.views",
        {},
        h("div.tab-bar", {}, tabList, controls),
        warning,
        unknown,
        body,
    );
}
