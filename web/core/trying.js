/* Filters that the user types. The server tries each before the page takes it, so that a slip costs
 * neither the text nor what is on the screen. */

import { get } from "./api.js";
import { isWholeRun, stacksQuery } from "./profile.js";

/** @import { Changes } from "./state.js" */

let tasks = 0;

/**
 * Marks the page as busy until a task that will change its state has ended.
 * @param {() => Promise<void>} task
 */
export async function whileBusy(task) {
    tasks++;
    document.body.ariaBusy = "true";
    try {
        await task();
    } finally {
        tasks--;
        if (tasks === 0) document.body.ariaBusy = null;
    }
}

/**
 * Why the server would refuse these changes to the query, or "" if it takes them.
 * @param {Changes} changes
 */
export async function refusalOf(changes) {
    try {
        // At the start there is nothing to add up.
        const at = isWholeRun() ? "" : "start";
        await get("summary", { ...stacksQuery(), path: [], at, ...changes });
        return "";
    } catch (error) {
        return /** @type {Error} */ (error).message;
    }
}

let clickEnded = Promise.resolve();

/**
 * Waits for the end of a click that is under way. The press that takes the focus from a field also
 * commits its text, and the page must not move before the release.
 */
export const afterClick = () => clickEnded;

addEventListener("pointerdown", ({ target }) => {
    // The list of a select keeps the release to itself.
    if (target instanceof HTMLSelectElement) return;
    clickEnded = new Promise((resume) => {
        const listening = new AbortController();
        const end = () => {
            listening.abort();
            setTimeout(resume); // the click itself follows the release
        };
        for (const type of ["pointerup", "pointercancel", "contextmenu"])
            addEventListener(type, end, { signal: listening.signal });
    });
});
