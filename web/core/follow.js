/* Watches the server and its file. What the file gains is shown, unless that is paused. A file or
 * a profile that takes its place is only offered. */

import { EditionGone, ServerGone, get } from "./api.js";
import { showEdition } from "./editions.js";
import { loaded, profile } from "./profile.js";
import { addressAfter, cleared, state } from "./state.js";

/** @import { Status } from "./types.js" */

const POLL_INTERVAL = 1000; // milliseconds
const REST_FACTOR = 3; // the pause after an update, in lengths of that update

/** The name under which the server keeps this page's edition. */
const client = crypto.getRandomValues(new Uint32Array(2)).join("-");

export const following = {
    /** The latest. @type {Status | undefined} */
    status: undefined,
    paused: false,
    /** Whether the file was ever seen to grow. */
    hasGrown: false,
    serverGone: false,
    /** The server has another profile than the page. */
    superseded: false,
    /** The page has asked for another run, and is about to be loaded again. */
    leaving: false,
    /** Why the latest try to follow failed. */
    failure: "",
};

/** @type {(() => void)[]} */
const listeners = [];
let editionGone = false;
/** The identity that was found to be another profile's. */
let otherId = "";
/** Ends the pause between two polls. */
let wake = () => {};

/**
 * Calls the listener now, and whenever `following` may have changed.
 * @param {() => void} listener
 */
export function watchFollowing(listener) {
    listeners.push(listener);
    listener();
}

function announce() {
    for (const listener of listeners) listener();
}

export function togglePause() {
    following.paused = !following.paused;
    announce();
    if (!following.paused) wake();
}

/** Whether there is more of the run than the page shows. */
export function hasMore() {
    const { status } = following;
    if (!status || status.id !== loaded?.id) return false;
    return status.file === "grown" || status.edition !== loaded.edition;
}

/** Whether a file that ends early is no cause for a warning. */
export function isBeingWritten() {
    const status = following.status ?? loaded;
    return hasMore() || (status?.id === loaded?.id && Boolean(status?.writing));
}

/**
 * Loads the page again for the server's profile. Times and keys belong to one run, so they go.
 * @param {Status} status
 */
async function leaveFor(status) {
    const info = await get("info", { edition: status.edition });
    const keepsMoment = !info.base && ["peak", "end"].includes(state.at);
    const changes = {
        ...cleared([
            "snapshot",
            "from",
            "to",
            "zoom",
            "path",
            "open",
            "box",
            "key",
            "file",
            "line",
        ]),
        at: keepsMoment ? state.at : "",
    };
    location.replace(info.format === profile.format ? addressAfter(changes) : location.pathname);
}

/** @param {() => Promise<Status>} load */
async function leave(load) {
    following.leaving = true;
    announce();
    try {
        await leaveFor(await load());
    } catch (error) {
        following.leaving = false;
        announce();
        throw error;
    }
}

/** Has the server read the file that has replaced its own, and shows that. */
export const showNewRun = (/** @type {boolean} */ compare) =>
    leave(() => get("replace", { id: loaded?.id ?? "", compare: compare ? "1" : "" }));

export const showServersProfile = () => leave(() => get("status"));

/**
 * A server that is started again on the same file has a new identity, but the same things to say.
 * @param {Status} status
 */
async function isSameProfile(status) {
    if (status.id === loaded?.id) return true;
    if (status.id === otherId) return false;
    const info = await get("info", { edition: status.edition });
    if (JSON.stringify(info) === JSON.stringify(profile)) return true;
    otherId = status.id;
    return false;
}

/** @returns {Promise<number>} the milliseconds that an update of the page took */
async function poll() {
    let status = await get("status", { client });
    const isWatched = () => !following.paused && !document.hidden;
    following.superseded = !(await isSameProfile(status));
    following.status = status;
    if (following.superseded || following.leaving) return 0;

    following.hasGrown ||= status.writing || hasMore();
    if (status.file === "grown" && isWatched()) {
        announce();
        status = await get("follow", { id: status.id, client });
        following.status = status;
    }
    if (status.edition === loaded?.edition) {
        if (following.serverGone) dispatchEvent(new Event("server-back"));
        if (status.file !== "grown") following.failure = "";
        return 0;
    }
    const mustMove = editionGone || status.id !== loaded?.id;
    if (!mustMove && !isWatched()) return 0;
    const cost = await showEdition(status, () => mustMove || !following.paused);
    editionGone = false;
    following.failure = "";
    return cost;
}

export async function startFollowing() {
    addEventListener("server-gone", () => {
        following.serverGone = true;
        announce();
    });
    addEventListener("edition-gone", () => {
        editionGone = true;
        wake();
    });
    addEventListener("edition-drawn", announce);
    document.addEventListener("visibilitychange", () => document.hidden || wake());
    for (;;) {
        let cost = 0;
        try {
            cost = await poll();
            following.serverGone = false;
        } catch (error) {
            following.serverGone = error instanceof ServerGone;
            // The server has moved on meanwhile, and the next poll will say where to.
            const isPassing = following.serverGone || error instanceof EditionGone;
            if (!isPassing) following.failure = /** @type {Error} */ (error).message;
        }
        announce();
        await new Promise((resume) => {
            wake = () => resume(undefined);
            setTimeout(resume, Math.max(POLL_INTERVAL, REST_FACTOR * cost));
        });
    }
}
