/* Stands in for the server in an exported file. src/export/baked.c writes the answers, and lists
 * their keys. */

/** @import { Changes } from "./state.js" */
/** @import { Box, Flame, Group, Query, Row, Search, Top } from "./types.js" */
/** @import { Graph } from "../draw/graph.js" */

/**
 * @typedef {object} Baked
 * @property {{metric: string, moment: string, by: string, inverted: boolean, path: string[],
 *     filters: string[]}} query what is fixed, and the metric and moment that it opens with
 * @property {Changes} state
 * @property {Record<string, any>} answers
 * @property {Group[]} groups
 */

/** @typedef {Record<string, number[]>} Sparks by key */
/**
 * @typedef {Top & {all: {columns: string[], rows: [number, ...unknown[]][]}, sparks: Sparks,
 *     total_sparks: Sparks}} Table
 */

/** @type {Baked | null} */
export const baked = JSON.parse(document.getElementById("baked")?.textContent ?? "null");

/**
 * The state in which an exported file opens, unless its address names one. Empty in a served page.
 * @type {Changes}
 */
export const bakedState = baked?.state ?? {};

/** Whether the file was exported with a path, which fixes the direction. */
export const bakedWithPath = Boolean(baked?.query.path.length);

/** @param {unknown[]} words */
function stored(...words) {
    return baked?.answers[words.join(" ")];
}

/**
 * The moments at which the file has a metric, the default first.
 * @param {string} metric
 */
export function bakedMoments(metric) {
    const moments = stored("info").base ? ["chosen", "end", "peak"] : ["chosen", "peak", "end"];
    return moments.filter((moment) => stored("top", metric, moment));
}

/** @type {(metric: string, wanted: string) => string} */
export const bakedMoment = (metric, wanted) =>
    stored("top", metric, wanted) ? wanted : bakedMoments(metric)[0];

/** The metric and the moment, as they stand in a key. @param {Query} query */
function sightOf({ metric, at }) {
    return `${metric} ${bakedMoment(`${metric}`, `${at}`)}`;
}

const isOpening = (/** @type {Query} */ query) =>
    sightOf(query) === `${baked?.query.metric} ${baked?.query.moment}`;

/** Whether a query searches for what the file was exported with, so that the stored marks hold. */
const isStoredSearch = (/** @type {Query} */ { search }) =>
    (search ?? "") === (bakedState.search ?? "");

/** @type {(keys: string[], start: string[]) => boolean} */
const startsWith = (keys, start) => start.every((key, index) => keys[index] === key);

/** The keys of a query's path that follow the file's own. @param {Query} query */
function keysBelow(query) {
    const keys = /** @type {string[]} */ (query.path ?? []);
    const fixed = baked?.query.path ?? [];
    return startsWith(keys, fixed) ? keys.slice(fixed.length) : keys;
}

/** @type {<Item>(items: Item[], value: (item: Item) => number | undefined) => number} */
const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

/** The rule of group_matches() in src/query/group.c. @param {Query} query */
function matcher({ search }) {
    const words = `${search ?? ""}`.toLowerCase().split(" ");
    return (/** @type {Group} */ { name, function: called, file, line }) => {
        const label = [name, called, line ? `${file}:${line}` : file].join("\n").toLowerCase();
        return words.every((word) => label.includes(word));
    };
}

/* ---- The table ---- */

/** @type {WeakMap<Table, Row[]>} */
const unpacked = new WeakMap();

/** Every row, in the order of their names. @param {Table} table */
function allRows(table) {
    const { columns, rows } = table.all;
    if (!unpacked.has(table)) {
        for (const { key, spark } of table.rows) if (spark) table.sparks[key] = spark;
        const whole = rows.map(([group, ...figures]) => ({
            ...baked?.groups[group],
            ...Object.fromEntries(columns.map((name, index) => [name, figures[index]])),
        }));
        unpacked.set(table, /** @type {Row[]} */ (whole));
    }
    return unpacked.get(table) ?? [];
}

/** @type {(table: Table, query: Query) => Top} */
function arrangeRows(table, query) {
    const { sort, limit } = query;
    const rows = allRows(table).filter(matcher(query));
    /** @type {(row: Row) => number} */
    const size = (row) => Math.abs(sort === "self" || sort === "total" ? row[sort] : row.value);
    /** @type {(a: Row, b: Row, figure: "total" | "value") => number} */
    const larger = (a, b, figure) => Math.abs(b[figure]) - Math.abs(a[figure]);
    if (sort !== "name")
        rows.sort((a, b) => size(b) - size(a) || larger(a, b, "total") || larger(a, b, "value"));

    const available = rows.length;
    const others = rows.splice(Number(limit) || available);
    const rest = {
        value: sum(others, (row) => row.value),
        self: sum(others, (row) => row.self),
        old: sum(others, (row) => row.old),
    };
    const sparks = query["spark-total"] ? table.total_sparks : table.sparks;
    /** @type {(row: Row) => Row} */
    const withSpark = (row) =>
        Object.hasOwn(sparks, row.key) ? { ...row, spark: sparks[row.key] } : row;
    return { ...table, rows: rows.map(withSpark), available, rest };
}

/** The tables under open rows are there only as the file opens. @param {Query} query */
function answerTop(query) {
    const keys = keysBelow(query);
    if (keys.length === 0) return arrangeRows(stored("top", sightOf(query)), query);
    const isAsExported = isOpening(query) && (query.sort ?? "") === (bakedState.sort ?? "");
    const opened = stored("opened");
    return isAsExported && Object.hasOwn(opened, keys.join("\t")) ? opened[keys.join("\t")] : null;
}

/* ---- The flame graph ---- */

/** What lies under one of a flame graph's first boxes. @type {(flame: Flame, key: string) => Flame} */
function zoomInto(flame, key) {
    const first = flame.boxes.findIndex((box) => box.depth === 1 && box.key === key);
    if (first < 0) {
        const unknown = { key, name: key, function: null, file: null, line: null };
        const group = baked?.groups.find((other) => other.key === key) ?? unknown;
        const boxes = [{ ...flame.boxes[0], value: 0, self: 0, old: 0 }];
        return { ...flame, boxes, total: 0, old_total: 0, path: [...flame.path, group] };
    }
    const end = flame.boxes.findIndex((box, index) => index > first && box.depth <= 1);
    const boxes = flame.boxes
        .slice(first, end < 0 ? undefined : end)
        .map((box) => ({ ...box, depth: box.depth - 1, parent: Math.max(0, box.parent - first) }));
    const [root] = boxes;
    return { ...flame, boxes, total: root.value, old_total: root.old, path: [...flame.path, root] };
}

/** @type {(flame: Flame, query: Query) => Flame} */
function markMatches(flame, query) {
    const matches = matcher(query);
    const boxes = flame.boxes.map((box) => ({
        ...box,
        matches: Boolean(query.search) && box.key !== null && matches(box),
        matched: 0,
    }));
    for (const box of boxes.toReversed()) {
        if (box.matches) box.matched = box.value;
        if (box.depth > 0) boxes[box.parent].matched += box.matched;
    }
    return { ...flame, boxes };
}

/** @type {(query: Query) => Flame} */
function answerFlame(query) {
    const keys = keysBelow(query);
    const box = bakedState.box ?? [];
    const isTopDown = bakedWithPath ? baked?.query.inverted : bakedState.flame !== "callers";
    const asOpened = isOpening(query) && Boolean(query.inverted) === isTopDown;
    const flame =
        asOpened && stored("zoomed") && startsWith(keys, box)
            ? keys.slice(box.length).reduce(zoomInto, stored("zoomed"))
            : keys.reduce(zoomInto, stored("flame", sightOf(query), query.inverted || 0));
    return isStoredSearch(query) ? flame : markMatches(flame, query);
}

/** A search of the stored boxes. @type {(flame: Flame, query: Query) => Search} */
function searchBoxes(flame, query) {
    const { boxes } = markMatches(flame, query);
    /** @type {(box: Box) => Box[]} */
    const routeTo = (last) => {
        const route = [];
        for (let box = last; box.depth > 0; box = boxes[box.parent]) route.unshift(box);
        return route;
    };
    const found = boxes.filter((box) => box.matches && box.depth > 0);
    const outermost = found
        .map((box) => ({ ...box, route: routeTo(box) }))
        .filter(({ route }) => !route.slice(0, -1).some((box) => box.matches))
        .sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
    return {
        ...flame,
        matched: sum(outermost, (box) => box.value),
        old_matched: sum(outermost, (box) => box.old),
        groups: new Set(found.map((box) => box.key)).size,
        available: outermost.length,
        matches: outermost.slice(0, Number(query.limit) || undefined),
        partial: boxes.some((box) => "pruned" in box && box.pruned),
    };
}

/** @type {(query: Query) => Search} */
function answerSearch(query) {
    const key = `${sightOf(query)} ${query.inverted || 0}`;
    if (isStoredSearch(query) && stored("search", key)) return stored("search", key);
    const found = searchBoxes(stored("flame", key), query);
    if (!found.partial || bakedWithPath || baked?.query.inverted) return found;
    // This table has every group, so it knows of matches whose boxes are missing.
    const rows = allRows(stored("top", sightOf(query))).filter(matcher(query));
    const least = rows.reduce((most, row) => Math.max(most, row.total), found.matched);
    return { ...found, groups: rows.length, matched: found.difference ? found.matched : least };
}

/* ---- The others ---- */

/** @type {(query: Query) => Graph} */
function answerGraph(query) {
    /** @type {Graph} */
    const graph = stored("graph", sightOf(query));
    if (isStoredSearch(query)) return graph;
    const matches = matcher(query);
    const nodes = graph.nodes.map((node) => ({
        ...node,
        matches: Boolean(query.search) && matches(node),
    }));
    const available = nodes.filter((node) => node.matches).length;
    const partial = graph.left_out.nodes > 0;
    return { ...graph, nodes, search: { available, left_out: [], partial } };
}

/** @param {Query} query */
function answerWhyEmpty(query) {
    const answer = stored("why-empty", sightOf(query));
    if (answer.reason || keysBelow(query).length === 0) return answer;
    return { reason: "this box is not among the largest ones, which the exported file has" };
}

/** @type {Record<string, (query: Query) => unknown>} */
const ANSWERS = {
    summary: (query) => stored("top", sightOf(query)),
    series: (query) => stored("series", query.metric),
    holders: (query) => stored("holders", query.at) ?? stored("holders"),
    top: answerTop,
    flame: answerFlame,
    search: answerSearch,
    graph: answerGraph,
    "why-empty": answerWhyEmpty,
};

/**
 * @param {string} name
 * @param {Query} query
 */
export function bakedAnswer(name, query) {
    const isStored = !query.metric || bakedMoments(`${query.metric}`).length > 0;
    const answer = !isStored ? undefined : ANSWERS[name] ? ANSWERS[name](query) : stored(name);
    if (answer === undefined) throw new Error("this was left out of the exported file");
    if (answer?.error) throw new Error(answer.error);
    return answer;
}
