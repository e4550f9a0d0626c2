/* What the profile holds, and the queries that the page's state stands for. */

import { EditionGone, askAbout, get } from "./api.js";
import { baked, bakedWithPath } from "./baked.js";
import { BLOCK_FILTERS, PATTERNS, cleared, state } from "./state.js";

/** @import { Changes } from "./state.js" */
/** @import { Group, Info, Metric, Query, Status } from "./types.js" */

export const KEY_END = "."; // stacks that have no further frame
export const KEY_OTHER = "*"; // the bands that are not shown
export const FILTERS = /** @type {const} */ (["user-code", ...PATTERNS, ...BLOCK_FILTERS]);
/** The filters that can leave out a part of the total. Hiding frames does not. */
export const NARROWING = /** @type {const} */ (["focus", "ignore", ...BLOCK_FILTERS]);

/** @type {Info} */
export let profile;

/** The status that came with it; none in an exported file. @type {Status | undefined} */
export let loaded;

/** @type {(() => void)[]} */
const listeners = [];

/**
 * Calls the listener now, and for each later edition of the profile.
 * @param {() => void} listener
 */
export function watchProfile(listener) {
    listeners.push(listener);
    listener();
}

/** @type {(info: Info, status: Status) => void} */
export function setProfile(info, status) {
    profile = info;
    loaded = status;
    askAbout(status.edition);
    for (const listener of listeners) listener();
}

export async function loadProfile() {
    if (baked) profile = await get("info");
    while (!profile) {
        const status = await get("status");
        try {
            setProfile(await get("info", { edition: status.edition }), status);
        } catch (error) {
            // Another page has just moved the server on.
            if (!(error instanceof EditionGone)) throw error;
        }
    }
}

/** @param {string} name */
export function findMetric(name) {
    return profile.metrics.find((metric) => metric.name === name);
}

export function currentMetric() {
    return findMetric(state.metric || baked?.query.metric || "") ?? profile.metrics[0];
}

/** @param {string} role */
export function metricInRole(role) {
    return profile.metrics.find((metric) => metric.role === role);
}

export const isHeapProfile = () =>
    profile.traits.watches_process ||
    profile.traits.has_holders ||
    Boolean(metricInRole("live-memory"));
/** Whether a metric's stacks are the paths of holders. */
export const isOfHolders = (/** @type {Metric} */ { role }) =>
    ["held-memory", "held-objects", "held-elements"].includes(role ?? "");
/** A CPU profile has a site for each instruction, which is too fine to start with. */
export const currentGrouping = (of = state) =>
    baked?.query.by ?? (of.by || (isHeapProfile() ? "site" : "function"));
export const isLevel = () => currentMetric().kind === "level";
export const isWholeRun = () => currentMetric().kind === "whole-run";
/** A core, for example, has nothing to draw over time. */
export const isOneMoment = () => profile.traits.has_holders && profile.times.length < 2;
/** Over a range, a comparison of levels is one between what each run gained. */
export const comparesGrowth = () => Boolean(profile.base && (state.from || state.to)) && isLevel();
export const hidesFrames = () => Boolean(state["user-code"]) || state.hide.length > 0;
export const isInverted = () => baked?.query.inverted ?? Boolean(state.inverted);

/** Top down is the usual flame graph, but a path fixes the direction. */
export const flameIsTopDown = () =>
    state.path.length > 0 || bakedWithPath ? isInverted() : state.flame !== "callers";

/** Whether a group stands for frames, so that there is something to split it by. */
export const isFrame = (/** @type {Group} */ group) => ![KEY_END, KEY_OTHER].includes(group.key);

/** What comes next in a stack, in the current direction. */
export const nextFrames = () => (isInverted() ? "callees" : "callers");

/**
 * The stacks that are selected, and how they are weighed and named.
 * @returns {Query}
 */
export function stacksQuery(of = state) {
    const { inverted, path, anywhere } = of;
    const metric = of.metric || baked?.query.metric || profile.metrics[0].name;
    const filters = Object.fromEntries(FILTERS.map((name) => [name, of[name]]));
    return { metric, by: currentGrouping(of), inverted, path, anywhere, ...filters };
}

/**
 * The same, at the selected moment or over the selected range.
 * @returns {Query}
 */
export function selectionQuery() {
    const { at, snapshot, from, to } = state;
    return isWholeRun() ? stacksQuery() : { ...stacksQuery(), at, snapshot, from, to };
}

/**
 * The changes that select all of a metric, so that the total is the one that the summary gives.
 * Hiding frames changes no total, so that stays.
 * @param {Metric} metric
 * @returns {Changes}
 */
export function allOf(metric) {
    const narrowing = cleared(["path", "box", "zoom", ...NARROWING]);
    const turns = isOfHolders(metric) !== isOfHolders(currentMetric());
    const direction = turns && { inverted: isOfHolders(metric) ? "1" : "" };
    return { ...narrowing, ...direction, metric: metric.name };
}
