/* The page's state, which lives in its URL. Names are those of the query language, but for the
 * page's own, which only say what is on the screen. */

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
    ...BLOCK_FILTERS,
    ...["sort", "search", "limit", "fold", "key", "file"],
    "line", // the marked line of the source
    "zoom", // the stretch of time that is drawn: "A..B"
    "flame", // "callers" turns the flame graph round
    "trunk", // "1" shows the frames that all its stacks share
]);
const LISTS = /** @type {const} */ ([
    "path",
    ...PATTERNS,
    "open", // the table's expanded rows, each a path joined by tabs
    "box", // the path to the box that the flame graph is zoomed to
]);

const SWITCHES = ["inverted", "user-code", "promoted", "fold", "trunk"]; // texts that are "1" or ""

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
    path: ["open", "box", "limit"],
    flame: ["box"],
    fold: ["box"],
    file: ["line"],
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {string} search */
function parse(search) {
    const parameters = new URLSearchParams(search);
    const isOn = (/** @type {string} */ name) =>
        !["0", "false"].includes(parameters.get(name) ?? "0");
    return /** @type {State} */ (
        Object.fromEntries([
            ...TEXTS.map((name) => [name, parameters.get(name) ?? ""]),
            ...SWITCHES.map((name) => [name, isOn(name) ? "1" : ""]),
            ...LISTS.map((name) => [name, parameters.getAll(name)]),
        ])
    );
}

const BLANK = parse("");

/** @type {Readonly<State>} */
export let state = parse(location.search);

/** @param {Query} query */
export function queryString(query) {
    const parameters = new URLSearchParams();
    for (const [name, values] of Object.entries(query))
        for (const value of [values].flat()) if (value !== "") parameters.append(name, `${value}`);
    return parameters.toString();
}

/**
 * The changes that clear these parts of the state.
 * @param {readonly (keyof State)[]} names
 * @returns {Changes}
 */
export function cleared(names) {
    return Object.fromEntries(names.map((name) => [name, BLANK[name]]));
}

/**
 * The address of the page after some changes.
 * @param {Changes} changes
 */
export function addressAfter(changes) {
    const names = /** @type {(keyof State)[]} */ (Object.keys(changes));
    const stale = names
        .filter((name) => `${changes[name]}` !== `${state[name]}`)
        .flatMap((name) => DEPENDENTS[name] ?? []);
    const address = new URL(location.href);
    address.search = queryString({ ...state, ...cleared(stale), ...changes });
    return address.href;
}

function announce() {
    state = parse(location.search);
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

/** Goes back to the first screen. */
export function reset() {
    update(BLANK);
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
