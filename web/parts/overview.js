/* What is true of the whole profile, whatever is selected: its figures, events and properties. */

import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { amount, count, exact, time, title } from "../core/format.js";
import { findMetric, isHeapProfile, profile, startTime } from "../core/profile.js";
import { link } from "./controls.js";

/** @import { Changes } from "../core/state.js" */

const EVENT_LIMIT = 50;

/** @type {(label: string, value: string, note: string, changes?: Changes) => HTMLElement} */
function figure(label, value, note, changes) {
    const parts = [h("span", {}, label), h("b", {}, value), h("small", {}, note)];
    const element = changes ? link(changes, ...parts) : h("div", {}, ...parts);
    element.classList.add("figure");
    return element;
}

/** @type {(label: string, name: string, note: string) => HTMLElement | undefined} */
function finalFigure(label, name, note) {
    const metric = findMetric(name);
    if (!metric) return undefined;
    const changes = { metric: name, at: "end", from: "", to: "" };
    const element = figure(label, amount(metric.final, metric.unit), note, changes);
    element.title = exact(metric.final, metric.unit);
    return element;
}

function heapFigures() {
    const { peak } = profile;
    const atPeak = { metric: "live-bytes", at: "peak" };
    return [
        peak && figure("Peak", amount(peak.value, "bytes"), `at ${time(peak.time)}`, atPeak),
        finalFigure("At the end", "live-bytes", "still live"),
        finalFigure("Allocated", "allocated-bytes", "in all"),
    ];
}

function durationFigure() {
    const { duration, time_unit } = profile;
    if (findMetric(time_unit)) return null;
    if (startTime() > 0) return figure("Ends at", time(duration), `starts at ${time(startTime())}`);
    return figure(
        "Duration",
        time(duration),
        time_unit === "cpu-seconds" ? "CPU time" : "wall clock",
    );
}

export function createFigures() {
    const { metrics, sample_rate: rate } = profile;
    const figures = isHeapProfile()
        ? heapFigures()
        : metrics.map(({ name }) => finalFigure(title(name), name, "in all"));
    return h(
        "section.card.overview",
        { ariaLabel: "Figures" },
        h("div.figures", {}, durationFigure(), ...figures),
        rate !== null && h("p.note", {}, `Estimates, from sampling 1 word in ${count(1 / rate)}.`),
    );
}

export function createEvents() {
    const { events } = profile;
    if (events.length === 0) return null;
    const entries = events
        .slice(0, EVENT_LIMIT)
        .flatMap((event) => [
            h("dt", {}, time(event.time)),
            h(
                "dd",
                {},
                baked ? event.name : link({ at: `${event.time}` }, event.name || "(no name)"),
            ),
        ]);
    return h(
        "section.card.facts",
        {},
        h("h2", {}, "Events"),
        h("dl", {}, ...entries),
        events.length > EVENT_LIMIT &&
            h("p.note", {}, `and ${count(events.length - EVENT_LIMIT)} more`),
    );
}

/** @type {(key: string, value: unknown) => string} */
function propertyText(key, value) {
    const text = [value].flat().join(", ");
    if (key === "start_time") return text.replace("T", " ").replace(/\.\d+Z$/, " UTC");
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
