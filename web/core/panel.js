/* A part of the page that shows answers. It asks again when the state changes, shows only the
 * latest answer, and says so while it waits or when there is nothing to show. */

import { EditionGone, ServerGone, apiAddress, get } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { BLOCK_FILTERS, PATTERNS, cleared, reset, state, update } from "./state.js";
import { onColorChange } from "./theme.js";

/** @import { Ask, Query } from "./types.js" */
/** @typedef {{answer: Promise<any>, controller: AbortController}} Request */

const PATIENCE = 400; // milliseconds before what is shown fades, to say that more is coming
const COMPANY = 60; // milliseconds for which an answer waits for those of other panels

/** The loads that are under way, in all panels. @type {Set<Promise<unknown>>} */
const loads = new Set();

/**
 * The result of a load, once the others are in too or have had their time. Panels that draw in one
 * frame cost the browser one layout and one paint, and the page does not change piece by piece.
 * @template Data
 * @param {Promise<Data>} loading
 */
async function withOthers(loading) {
    loads.add(loading);
    const data = await loading.finally(() => loads.delete(loading));
    await Promise.race([Promise.allSettled(loads), new Promise((go) => setTimeout(go, COMPANY))]);
    return data;
}

/** @type {Panel<any>[]} */
const panels = [];

/** The panels that are ready to draw. @type {Map<Panel<any>, () => void>} */
const ready = new Map();

/**
 * Lets the panels that are ready together draw in the order of the page. The chart chooses the
 * colours, so a view that drew before it would have to draw again.
 * @type {(panel: Panel<any>) => Promise<void>}
 */
function turnOf(panel) {
    if (ready.size === 0) {
        setTimeout(() => {
            for (const next of panels) ready.get(next)?.();
            ready.clear();
        });
    }
    return new Promise((go) => ready.set(panel, go));
}

/**
 * Loads what each panel on the screen would show of another edition, and changes nothing yet.
 * @param {string} edition
 * @returns {Promise<() => void>} draws it all
 */
export async function preparePanels(edition) {
    const steps = await Promise.all(panels.map((panel) => panel.prepare(edition)));
    return () => steps.forEach((step) => step());
}

/** @template Data */
export class Panel {
    /** What `draw` fills. It is hidden while there is a message. */
    content = h("div.content");
    #message = h("div.message", { role: "status" }, "Loading…");
    element = h("div.panel", {}, this.#message, this.content);

    /** The requests of the latest load, by address. @type {Map<string, Request>} */
    #requests = new Map();
    /** @type {Data | undefined} */
    data;
    #load;
    #draw;
    #slowTimer = 0;

    /**
     * @param {(ask: Ask) => Promise<Data>} load
     * @param {(data: Data, isUpdate: boolean) => string | void} draw returns a message if there is
     *     nothing to draw. An update is a newer answer to the same question.
     */
    constructor(load, draw) {
        this.#load = load;
        this.#draw = draw;
        panels.push(this);
        onColorChange(() => {
            // One that is loading will soon draw anyway.
            if (this.element.isConnected && this.element.ariaBusy !== "true") this.redraw();
        });
        addEventListener("server-back", () => this.element.isConnected && this.refresh());
    }

    /** Loads and draws. Requests that the last load also made are not repeated. */
    async refresh() {
        const earlier = this.#requests;
        const requests = (this.#requests = new Map());
        const isLatest = () => requests === this.#requests;
        this.#setBusy(true);
        const loading = this.#load(asker(requests, earlier));
        for (const [address, request] of earlier) if (!requests.has(address)) abandon(request);
        try {
            const data = await withOthers(loading);
            if (isLatest()) await turnOf(this);
            if (!isLatest()) return;
            this.data = data;
            this.redraw();
        } catch (error) {
            if (!isLatest()) return;
            this.#fail(/** @type {Error} */ (error));
        }
        this.#setBusy(false);
    }

    /**
     * Loads from another edition, out of sight.
     * @param {string} edition
     * @returns {Promise<() => void>} puts that in place of what is shown
     */
    async prepare(edition) {
        /** @type {Map<string, Request>} */
        const requests = new Map();
        /** @type {() => void} */
        let show = () => {
            this.data = undefined;
            this.#say("Loading…");
        };
        try {
            if (this.element.isConnected) {
                const data = await this.#load(asker(requests, new Map(), edition));
                show = () => {
                    this.data = data;
                    this.redraw(true);
                };
            }
        } catch (error) {
            if (error instanceof ServerGone || error instanceof EditionGone) throw error;
            show = () => this.#fail(/** @type {Error} */ (error));
        }
        return () => {
            this.#requests.forEach(abandon);
            this.#requests = requests;
            show();
            this.#setBusy(false);
        };
    }

    redraw(isUpdate = false) {
        if (this.data === undefined) return;
        this.#say();
        const message = this.#draw(this.data, isUpdate);
        if (message) this.#say(message);
    }

    /** @param {boolean} busy */
    #setBusy(busy) {
        const { classList } = this.element;
        this.element.ariaBusy = `${busy}`;
        clearTimeout(this.#slowTimer);
        if (!busy) classList.remove("slow");
        else if (this.data) this.#slowTimer = setTimeout(() => classList.add("slow"), PATIENCE);
    }

    /** @param {Error} error */
    #fail(error) {
        this.#requests.clear();
        const gone = error instanceof ServerGone;
        if (gone) dispatchEvent(new Event("server-gone"));
        const outdated = error instanceof EditionGone;
        if (outdated) dispatchEvent(new Event("edition-gone"));
        this.data = undefined;
        this.#say(
            h("p.error", {}, `This cannot be shown: ${error.message}.`),
            !gone && !outdated && wayOut(error.message),
        );
    }

    /** @param {import("./dom.js").Child[]} message none to show the content */
    #say(...message) {
        fill(this.#message, ...message);
        this.#message.hidden = message.length === 0;
        this.content.hidden = message.length > 0;
    }
}

/**
 * Asks, and notes each request in `requests`. One that is there, or in `earlier`, is not repeated.
 * @param {Map<string, Request>} requests
 * @param {Map<string, Request>} earlier
 * @param {string} [edition] by default the one that is shown
 * @returns {Ask}
 */
function asker(requests, earlier, edition) {
    return (name, asked = {}) => {
        const query = edition ? { ...asked, edition } : asked;
        const address = apiAddress(name, query);
        const known = requests.get(address) ?? earlier.get(address);
        const request = known && !known.controller.signal.aborted ? known : send(name, query);
        requests.set(address, request);
        return request.answer;
    };
}

/** @type {(...question: Parameters<Ask>) => Request} */
function send(name, query) {
    const controller = new AbortController();
    return { answer: get(name, query, controller.signal), controller };
}

/**
 * Cancels a request unless it is answered already, since a browser keeps few connections.
 * @param {Request} request
 */
function abandon({ answer, controller }) {
    Promise.race([answer, "pending"]).then(
        (result) => result === "pending" && controller.abort(),
        () => controller.abort(),
    );
}

/**
 * A button that takes from the state only what the server has refused, if its message names that.
 * @param {string} message
 */
function wayOut(message) {
    /** @type {(text: string, changes: import("./state.js").Changes) => HTMLElement} */
    const button = (text, changes) => h("button", { onclick: () => update(changes) }, text);
    for (const name of PATTERNS) {
        const others = state[name].filter((pattern) => !message.includes(`'${pattern}'`));
        if (others.length < state[name].length)
            return button("Remove this pattern", { [name]: others });
    }
    const named = /** @type {const} */ ([...BLOCK_FILTERS, "at", "from", "to", "snapshot", "by"]);
    for (const name of named) {
        if (state[name] && (message.startsWith(`${name}:`) || message.includes(`--${name} `)))
            return button(`Go on without “${name}”`, cleared([name]));
    }
    if (state.metric && message.includes(state.metric))
        return button("Use the first metric", cleared(["metric", "inverted", "path"]));
    if ([...state.path, ...state.box, state.key].some((key) => message.includes(`key '${key}'`)))
        return button("Go back to everything", cleared(["path", "box", "open", "key"]));
    if (message.includes("before the first")) return button("Go to the end", { at: "end" });
    return h("button", { onclick: reset }, "Start over");
}

/**
 * Why a view has nothing to show for this query.
 * @type {(ask: Ask, query: Query) => Promise<string>}
 */
export async function whyEmpty(ask, query) {
    const { reason } = await ask("why-empty", query);
    return sentence(reason ?? "this view has nothing to show of the selection");
}
