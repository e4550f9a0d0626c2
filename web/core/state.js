/* The page's state, which lives in its URL. Names are those of the query language, but for the
 * page's own, which only say what is on the screen.
 *
 * A deep path or many open rows can make a longer address than a server takes. They then go after
 * the "#", which a browser does not send. */

/** @import { Query } from "./types.js" */

export const BLOCK_FILTERS = /** @type {const} */ ([
    "allocated",
    "collected",
    "lifetime",
    "size",
    "heap",
    "promoted",
    "domain",
]);
export const PATTERNS = /** @type {const} */ (["focus", "ignore", "hide", "library", "mine"]);

const TEXTS = /** @type {const} */ ([
    ...["view", "metric", "by", "at", "snapshot", "from", "to", "inverted", "user-code"],
    "anywhere",
    ...BLOCK_FILTERS,
    ...["sort", "search", "limit", "fold", "key", "file"],
    "line", // the marked line of the source
    "zoom", // the stretch of time that is drawn: "A..B"
    "flame", // "callers" turns the flame graph round
    "trunk", // "1" shows the frames that all its stacks share
    "nodes", // how many boxes the call graph has
    "heap-line", // "on" or "off" overrules whether the chart draws the heap's size
    "lanes", // "longest" chooses the timeline's functions by their longest call
]);
const LISTS = /** @type {const} */ ([
    "path",
    ...PATTERNS,
    "open", // the table's expanded rows, each a path joined by tabs; it implies the rows above it
    "box", // the path to the box that the flame graph is zoomed to
]);

/** The texts that are "1" or "". */
const SWITCHES = ["inverted", "anywhere", "user-code", "promoted", "fold", "trunk"];
/** The texts whose words may be typed in any letter case. */
const CHOICES = [
    ...["view", "metric", "by", "at", "from", "to"],
    ...["heap", "sort", "flame", "heap-line", "lanes"],
];
const LONGEST_QUERY = 4000; // characters; proxies commonly take twice that

/** @typedef {typeof TEXTS[number]} TextName */
/** @typedef {Record<TextName, string> & Record<typeof LISTS[number], string[]>} State */
/** @typedef {Partial<State>} Changes */

/**
 * What loses its meaning, and is cleared, when something else changes.
 * @type {Partial<Record<keyof State, (keyof State)[]>>}
 */
const DEPENDENTS = {
    at: ["snapshot", "from", "to"],
    from: ["snapshot", "at"],
    by: ["path", "open", "box", "key"],
    inverted: ["path", "open", "box"],
    "user-code": ["path", "open", "box"],
    hide: ["path", "open", "box"],
    path: ["open", "box", "limit", "search"],
    view: ["limit"],
    key: ["limit"],
    flame: ["box"],
    fold: ["box"],
    file: ["line"],
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {{search: string, hash: string}} address */
function parse({ search, hash }) {
    const parameters = new URLSearchParams(`${search}&${hash.slice(1)}`);
    const isOn = (/** @type {string} */ name) =>
        !["0", "false"].includes(parameters.get(name)?.toLowerCase() ?? "0");
    const textOf = (/** @type {string} */ name) => {
        const text = parameters.get(name) ?? "";
        // In a count such as "2M", the case matters.
        return CHOICES.includes(name) && /^[a-z-]+$/i.test(text) ? text.toLowerCase() : text;
    };
    return /** @type {State} */ (
        Object.fromEntries([
            ...TEXTS.map((name) => [name, textOf(name)]),
            ...SWITCHES.map((name) => [name, isOn(name) ? "1" : ""]),
            ...LISTS.map((name) => [name, parameters.getAll(name)]),
        ])
    );
}

const BLANK = parse({ search: "", hash: "" });

/** How the first screen differs from the defaults. @type {Changes} */
let opening = {};

/** @type {Readonly<State>} */
export let state = parse(location);

/** @param {Query} query */
export function queryString(query) {
    const parameters = new URLSearchParams();
    for (const [name, values] of Object.entries(query))
        for (const value of [values].flat()) if (value !== "") parameters.append(name, `${value}`);
    return parameters.toString();
}

/** Whether parameters are too long to be sent in an address. */
export const isTooLong = (/** @type {string} */ parameters) => parameters.length > LONGEST_QUERY;

/**
 * The changes that clear these parts of the state.
 * @param {readonly (keyof State)[]} names
 * @returns {Changes}
 */
export function cleared(names) {
    return Object.fromEntries(names.map((name) => [name, BLANK[name]]));
}

/**
 * @param {Changes} changes
 * @returns {State}
 */
export function stateAfter(changes) {
    const names = /** @type {(keyof State)[]} */ (Object.keys(changes));
    const stale = names
        .filter((name) => `${changes[name]}` !== `${state[name]}`)
        .flatMap((name) => DEPENDENTS[name] ?? []);
    const next = { ...state, ...cleared(stale), ...changes };
    // It says where in a stack the path starts, so it goes when the path's first key does.
    if (next.path[0] !== state.path[0]) next.anywhere = changes.anywhere ?? "";
    return next;
}

/**
 * The address of the page after some changes.
 * @param {Changes} changes
 */
export function addressAfter(changes) {
    const parameters = queryString(stateAfter(changes));
    const address = new URL(location.href);
    address.search = isTooLong(parameters) ? "" : parameters;
    address.hash = isTooLong(parameters) ? parameters : "";
    return address.href;
}

function announce() {
    state = parse(location);
    for (const listener of listeners) listener();
}

/**
 * Changes the state, as a step that Back undoes.
 * @param {Changes} changes
 */
export function update(changes) {
    const address = addressAfter(changes);
    if (address === location.href) return;
    history.pushState(null, "", address);
    announce();
}

/**
 * Changes the state without a step in the history: for typing, and keys that repeat.
 * @param {Changes} changes
 */
export function amend(changes) {
    history.replaceState(null, "", addressAfter(changes));
    announce();
}

/**
 * Says what the first screen is, and goes there unless the address names a state of its own.
 * @param {Changes} changes
 */
export function openWith(changes) {
    opening = changes;
    if (!location.search && !location.hash) amend(opening);
}

/** Goes back to the first screen. */
export function reset() {
    update({ ...BLANK, ...opening });
}

/**
 * Calls the listener now, and after every change.
 * @param {() => void} listener
 */
export function watch(listener) {
    listeners.push(listener);
    listener();
}

addEventListener("popstate", announce);
