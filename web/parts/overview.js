/* What is true of the whole profile, whatever is selected: its figures, events and properties. */

import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { amount, count, exact, time, title } from "../core/format.js";
import { allOf, metricInRole, profile } from "../core/profile.js";
import { link } from "./controls.js";

/** @import { Changes } from "../core/state.js" */
/** @import { Metric } from "../core/types.js" */

const EVENT_LIMIT = 50;

/** @type {(label: string, value: string, note: string, changes?: Changes) => HTMLElement} */
function figure(label, value, note, changes) {
    const parts = [h("span", {}, label), h("b", {}, value), h("small", {}, note)];
    const element = changes ? link(changes, ...parts) : h("div", {}, ...parts);
    element.classList.add("figure");
    return element;
}

/** @type {(label: string, metric: Metric | undefined, note: string) => HTMLElement | undefined} */
function finalFigure(label, metric, note) {
    if (!metric) return undefined;
    if (metric.final === null) return figure(label, "unknown", "no snapshot was taken");
    const changes = { ...allOf(metric), at: "end", from: "", to: "" };
    const element = figure(label, amount(metric.final, metric.unit), note, changes);
    element.title = exact(metric.final, metric.unit);
    return element;
}

const heldFigure = () => finalFigure("OCaml data", metricInRole("held-memory"), "reachable");

/** For a recording, in which the size of the process comes first. */
function processFigures() {
    const { footprint } = profile;
    return [
        footprint && figure("Peak size", amount(footprint.peak_bytes, "bytes"), "resident"),
        finalFigure("OCaml data", metricInRole("live-memory"), "live at the end"),
        !metricInRole("live-memory") && heldFigure(),
        finalFigure("Native memory", metricInRole("native-memory"), "held at the end"),
    ];
}

/** @param {Metric} live */
function heapFigures(live) {
    const { peak } = profile;
    const atPeak = { ...allOf(live), at: "peak", from: "", to: "" };
    return [
        peak && figure("Peak", amount(peak.value, live.unit), `at ${time(peak.time)}`, atPeak),
        finalFigure("At the end", live, "still live"),
        finalFigure("Allocated", metricInRole("allocated-memory"), "in all"),
    ];
}

function durationFigure() {
    const { duration, time_unit, clock, axis_start: start, metrics } = profile;
    const isAlsoAMetric = metrics.some((metric) => metric.unit === time_unit);
    if (isAlsoAMetric || (profile.traits.has_holders && duration === 0)) return null;
    if (start > 0) return figure("Ends at", time(duration), `starts at ${time(start)}`);
    return figure("Duration", time(duration), clock === "cpu" ? "CPU time" : "wall clock");
}

function mainFigures() {
    if (profile.traits.watches_process) return processFigures();
    const live = metricInRole("live-memory");
    if (live) return heapFigures(live);
    if (profile.traits.has_holders) return [heldFigure()];
    return profile.metrics.map((metric) => finalFigure(title(metric.name), metric, "in all"));
}

export function createFigures() {
    const rate = profile.sample_rate;
    return h(
        "section.card.overview",
        { ariaLabel: "Figures" },
        h("div.figures", {}, durationFigure(), ...mainFigures()),
        rate !== null && h("p.note", {}, `Estimates, from sampling 1 word in ${count(1 / rate)}.`),
    );
}

export function createEvents() {
    const { events } = profile;
    if (events.length === 0) return null;
    /** @param {typeof events} some */
    const list = (some) => {
        const entries = some.flatMap((event) => {
            const name = event.name || "(no name)";
            return [
                h("dt", {}, time(event.time)),
                h("dd", {}, baked ? name : link({ at: `${event.time}` }, name)),
            ];
        });
        return h("dl", {}, ...entries);
    };
    const rest = events.slice(EVENT_LIMIT);
    const more = h("details", {}, h("summary", {}, `${count(rest.length)} more`));
    more.addEventListener("toggle", () => more.append(list(rest)), { once: true });
    return h(
        "section.card.facts",
        { ariaLabel: "Events" },
        h("h2", {}, "Events"),
        list(events.slice(0, EVENT_LIMIT)),
        rest.length > 0 && more,
    );
}

/** @type {(key: string, value: unknown) => string} */
function propertyText(key, value) {
    if (key === "domains" && profile.notes.domains) return profile.notes.domains;
    const text = [value].flat().join(", ");
    if (key === "start_time") return text.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC");
    return key === "gc_parameters" ? text.replaceAll(",", ", ") : text;
}

export function createDetails() {
    const entries = Object.entries(profile.properties)
        .filter(([, value]) => `${value ?? ""}` !== "")
        .flatMap(([key, value]) => [
            h("dt", {}, title(key)),
            h("dd", {}, propertyText(key, value)),
        ]);
    if (entries.length === 0) return null;
    return h("section.card.facts", {}, h("h2", {}, "About the run"), h("dl", {}, ...entries));
}
