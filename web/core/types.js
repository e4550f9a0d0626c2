/* The server's documents, as far as the page reads them. docs/api.md describes them. */

/**
 * @typedef {object} Group The frames that count as one row, band or box.
 * @property {string} key
 * @property {string} name
 * @property {string | null} function
 * @property {string | null} file
 * @property {number | null} line
 * @property {{file: string | null, line: number | null} | null} [call] where a caller makes its call
 */

/**
 * @typedef {{name: string, unit: string, role: string | null, kind: string, final: number | null}}
 *     Metric
 */
/** @typedef {{name: string, unit: string, values: number[]}} Counter */
/** @typedef {{key: string, name: string, description: string, values: number[]}} FootprintPart */
/**
 * @typedef {{parts: FootprintPart[], largest: number, peak_bytes: number, note: string | null}}
 *     Footprint
 */

/**
 * @typedef {object} Info
 * @property {string} name
 * @property {string} format
 * @property {string} time_unit
 * @property {number} duration
 * @property {Metric[]} metrics
 * @property {number[]} times
 * @property {Counter[]} counters
 * @property {{time: number, value: number, tick: number} | null} peak
 * @property {{time: number, name: string}[]} events
 * @property {string[]} warnings
 * @property {Record<string, unknown>} properties
 * @property {number | null} sample_rate
 * @property {"wall" | "cpu" | "count"} clock
 * @property {number} axis_start
 * @property {{has_blocks: boolean, has_spans: boolean, has_holders: boolean, runs_ocaml: boolean,
 *     watches_process: boolean, takes_snapshots: boolean, logs_calls: boolean}} traits
 * @property {Footprint | null} footprint
 * @property {{name: string, warnings: string[], duration: number, axis_start: number,
 *     times: number[], counters: Counter[]} | null} base
 * @property {{by: string, user_code: boolean}} opening
 * @property {{callers: string | null, positions: string | null, domains: string | null}} notes
 */

/**
 * @typedef {object} Status
 * @property {string} id
 * @property {string} edition
 * @property {"unchanged" | "grown" | "replaced" | "missing"} file
 * @property {boolean} intact
 * @property {boolean} writing
 * @property {string[]} end_warnings
 * @property {string[]} exports
 */

/**
 * @typedef {object} Summary
 * @property {string} metric
 * @property {string} unit
 * @property {number} total
 * @property {number} time
 * @property {boolean} [unknown] whether there is no total, for lack of snapshots
 * @property {number} tick
 * @property {number | null} [from_time]
 * @property {number} [from_tick]
 * @property {number} [old_time] the base's own moment
 * @property {number} [old_from_time]
 * @property {boolean} [difference]
 * @property {number} [old_total]
 * @property {Group[]} path
 */

/**
 * @typedef {Group & {value: number, self: number, total: number, old?: number, new?: number,
 *     old_self?: number, old_total?: number, samples?: number, few_samples?: boolean, spark?: number[]}} Row
 */
/** @typedef {Summary & {rows: Row[], available: number, rest: {value: number, self: number}}} Top */

/** @typedef {Group & {value: number, old?: number, route: Group[]}} Match */
/**
 * @typedef {Summary & {matched: number, old_matched?: number, groups: number, available: number, matches: Match[],
 *     partial?: boolean}} Search
 */

/** @typedef {Group & {values: number[]}} Layer */
/** @typedef {{counter: string, peak: number, drawn: boolean}} HeapLine */
/**
 * @typedef {{times: number[], ticks: number[], totals: number[], peak: number | null,
 *     layers: Layer[], heap_line: HeapLine | null}} Run The bands of one profile.
 */
/**
 * @typedef {Run & {metric: string, unit: string, path: Group[], base?: Run | null}} Series
 */

/**
 * @typedef {Group & {parent: number, depth: number, value: number, old?: number, self: number,
 *     pruned: boolean, matches?: boolean, matched?: number}} Box
 */
/** @typedef {Summary & {boxes: Box[]}} Flame */

/** @typedef {Group & {value: number}} Neighbour */
/**
 * @typedef {Summary & {group: Group & {self: number, total: number, old_total?: number},
 *     callers: Neighbour[], callers_available: number, callers_rest: number,
 *     callees: Neighbour[], callees_available: number, callees_rest: number}} Neighbours
 */

/** @typedef {{line: number, self: number, total: number}} LineValue */
/** @typedef {LineValue & {first_column: number, end_column: number}} Expression */
/**
 * @typedef {Summary & {file: string, text: string | null, missing: string | null,
 *     lines: LineValue[], expressions: Expression[]}} Source
 */

/** @typedef {{depth: number, stack: Group[]}} Stack */

/**
 * @typedef {Group & {growth_bytes: number, bytes_per_second: number | null, spark: number[],
 *     metric: string, shape: string, description: string, focus: string | null,
 *     held_words: string | null}} Suspect
 */
/**
 * @typedef {{verdict: "leak" | "clean" | "undecided", undecided: string | null,
 *     process: {summary: string, cause_words: string | null} | null,
 *     summary: string | null, notes: string[], suspects: Suspect[], available: number,
 *     rest_bytes: number}} Leaks
 */

/** @typedef {Group & {bytes: number}} Origin A line that allocated some of what a holder has. */
/**
 * @typedef {Group & {retained_bytes: number, elements: number | null, notable: boolean,
 *     allocated_at: Origin[], more: {holders: number, bytes: number, lines: number},
 *     children: Holder[]}} Holder
 */
/**
 * @typedef {{from: number | null, total_bytes: number, summary: string, heap: {summary: string},
 *     has_samples: boolean, more: Holder["more"], holders: Holder[]}} Holders
 */

/**
 * @typedef {{low: number, high: number, label: string, value: number, uncollected: number,
 *     samples: number, few_samples: boolean, filter: string, old?: number, new?: number,
 *     old_uncollected?: number, new_uncollected?: number}} Bin
 */
/** @typedef {Summary & {size: Bin[], lifetime: Bin[]}} Histogram */

/**
 * @typedef {{start: number, end: number, whole_start: number, whole_end: number,
 *     color: string | null, calls: number}} Bar
 */
/**
 * @typedef {{name: string, label: string, calls: number, total: number, self: number,
 *     mean: number, longest: number, longest_start: number, longest_end: number,
 *     bars: Bar[]}} Lane
 */
/** @typedef {{lanes: Lane[], available: number, rest_self: number}} Timeline */

/**
 * @typedef {{info: Info, status: Status, follow: Status, replace: Status, summary: Summary,
 *     top: Top, series: Series, flame: Flame, neighbours: Neighbours, source: Source,
 *     stack: Stack, leaks: Leaks, histogram: Histogram, timeline: Timeline,
 *     graph: import("../draw/graph.js").Graph, search: Search, "why-empty": {reason: string | null},
 *     holders: Holders, pattern: {pattern: string | null}}} Documents
 */

/** @typedef {Record<string, string | number | string[]>} Query An empty value is left out. */

/**
 * @typedef {<Name extends keyof Documents>(name: Name, query?: Query) =>
 *     Promise<Documents[Name]>} Ask
 */

export {};
