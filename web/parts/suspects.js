/* The leak verdict, and the lines whose memory keeps growing, each a link to the evidence. */

import { get } from "../core/api.js";
import { baked } from "../core/baked.js";
import { fill, h, moveFocus, onKeys } from "../core/dom.js";
import { isBeingWritten } from "../core/follow.js";
import { amount, baseName, change, count, place, plural } from "../core/format.js";
import { Panel } from "../core/panel.js";
import { FILTERS, findMetric, isHeapProfile, isOfHolders, profile } from "../core/profile.js";
import { cleared, state, update, watch } from "../core/state.js";
import { sparkline } from "../draw/spark.js";
import { foldedList, linkVia } from "./controls.js";
import { sourceOf } from "./frames.js";
import { selectLargest } from "./selection.js";
import { shortcut } from "./shortcuts.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Leaks, Suspect } from "../core/types.js" */

const FIRST_SHOWN = 3;
/** The filters that say which code is the user's. The suspects follow these, and no others. */
const OWNER_FILTERS = ["mine", "library"];

/**
 * The chart of just this line's memory, above its source and its stack.
 * @param {Suspect} suspect
 * @returns {Changes}
 */
function evidence(suspect) {
    const filters = FILTERS.filter((name) => !OWNER_FILTERS.includes(name));
    const metric = findMetric(suspect.metric);
    // While the file grows, the end of a leak moves on with it.
    const at = isBeingWritten() && suspect.shape !== "released" ? "end" : "largest";
    if (metric && isOfHolders(metric))
        return {
            ...cleared([...filters, "zoom", "from", "to"]),
            metric: suspect.metric,
            view: "holders",
            at,
            by: "function",
            inverted: "1",
            path: [suspect.key],
        };
    return {
        ...cleared([...filters, "inverted", "anywhere", "zoom", "from", "to"]),
        metric: suspect.metric === profile.metrics[0].name ? "" : suspect.metric,
        ...(suspect.file ? sourceOf(suspect) : { view: "" }),
        at,
        by: "line",
        "user-code": "1",
        // A suspect that only calls the allocating lines is no row of the table.
        path: suspect.focus ? [] : [suspect.key],
        focus: suspect.focus ? [suspect.focus] : [],
    };
}

/** @type {(suspect: Suspect, parts: import("../core/dom.js").Child[]) => HTMLElement} */
function evidenceLink(suspect, parts) {
    const changes = evidence(suspect);
    return linkVia(changes.at === "largest" ? selectLargest : update, changes, ...parts);
}

/** The lines of the files that were asked for. @type {Map<string, Promise<string[]>>} */
const files = new Map();

/**
 * The suspect's line of code, which is filled in if the source is to be had.
 * @param {Suspect} suspect
 */
function codeLine({ file, line }) {
    if (baked || !file || !line) return null;
    const code = h("code");
    if (!files.has(file)) {
        const lines = get("source", { file }).then(({ text }) => text?.split("\n") ?? []);
        const forget = () => {
            files.delete(file);
            return [];
        };
        files.set(file, lines.catch(forget));
    }
    files.get(file)?.then((lines) => (code.textContent = lines[line - 1]?.trim() ?? ""));
    return code;
}

/** @type {(suspect: Suspect, code: HTMLElement | null) => HTMLElement} */
function suspectCard(suspect, code) {
    const where = baseName(place(suspect)) || suspect.name;
    const context = suspect.function ?? (suspect.file?.includes("/") ? suspect.file : "");
    const rate = suspect.bytes_per_second;
    const parts = [
        h("b.where", { title: place(suspect) }, where),
        h("b.growth", {}, change(suspect.growth_bytes, "bytes")),
        h("span.function", { title: context }, context !== where && context),
        h("span.rate", {}, rate !== null && `${amount(rate, "bytes")}/s`),
        h("span.shape", {}, suspect.description),
        suspect.held_words && h("span.held", {}, suspect.held_words),
        code,
        sparkline(suspect.spark, "more"),
    ];
    const card = baked ? h("div", {}, ...parts) : evidenceLink(suspect, parts);
    card.classList.add("suspect");
    card.dataset.key = card.dataset.focus = suspect.focus ?? suspect.key;
    // In a narrow window the evidence lies below the summary.
    card.addEventListener("click", () => {
        const main = document.querySelector("main");
        if (main && main.offsetTop > card.offsetTop) main.scrollIntoView();
    });
    return h("li", {}, card);
}

/** @param {Leaks} leaks */
function heading(leaks) {
    if (leaks.verdict === "leak") return h("h2.bad", {}, plural(leaks.available, "leak suspect"));
    if (leaks.verdict === "clean") return h("h2.good", {}, "No leak found");
    return h("h2", {}, "Leaks: cannot tell");
}

/** @param {Leaks} leaks */
function suspectList({ suspects, available, rest_bytes }) {
    if (suspects.length === 0) return [];
    const cards = suspects.map((suspect, rank) =>
        suspectCard(suspect, rank < FIRST_SHOWN ? codeLine(suspect) : null),
    );
    const cut = available - suspects.length;
    const amounts = `${count(cut)} smaller ones, with ${change(rest_bytes, "bytes")}`;
    const tail = cut > 0 && h("p.note", {}, `The command profview leaks also lists ${amounts}.`);
    return foldedList("ol", cards, FIRST_SHOWN, `${count(available - FIRST_SHOWN)} more`, tail);
}

/** @param {Leaks} leaks */
function verdict(leaks) {
    const canClick = leaks.verdict === "leak" && !baked;
    const reason = leaks.process?.cause_words ?? leaks.undecided;
    return [
        heading(leaks),
        profile.base && h("p.note", {}, `In ${profile.name}; the base is not judged.`),
        reason && h("p.reason", {}, `${reason}.`),
        leaks.process && h("p.note", {}, leaks.process.summary),
        leaks.summary &&
            h("p.note", {}, leaks.summary, canClick && " Click a suspect for the evidence."),
        ...suspectList(leaks),
        h("ul.caveats", {}, ...leaks.notes.map((note) => h("li", {}, note))),
    ];
}

export function createSuspects() {
    if (!isHeapProfile()) return null;
    const section = h("section.card.suspects", { ariaLabel: "Leak suspects" });
    const cards = () => section.querySelectorAll("a");
    const markCurrent = () => {
        for (const card of cards())
            card.ariaCurrent = `${card.dataset.key === (state.path[0] ?? state.focus[0])}`;
    };
    /** @type {Leaks | undefined} */
    let shown;
    const panel = new Panel(
        (ask) => ask("leaks", { mine: state.mine, library: state.library }),
        (leaks) => {
            if (leaks !== shown) fill(panel.content, ...verdict((shown = leaks)));
            markCurrent();
        },
    );
    section.append(panel.element);
    section.onkeydown = onKeys({
        ArrowDown: () => moveFocus(cards(), 1),
        ArrowUp: () => moveFocus(cards(), -1),
    });
    if (!baked) shortcut("Views", "s", "Go to the leak suspects", () => cards()[0]?.focus());
    watch(() => panel.refresh());
    return section;
}
