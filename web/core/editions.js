/* Moves the page from one edition of a profile to another, in a single step.
 *
 * Every request names the edition that the page shows, and the server keeps that one. The answers
 * of the next are gathered out of sight, and then all drawn at once. */

import { get } from "./api.js";
import { preparePanels } from "./panel.js";
import { keepingPlace } from "./place.js";
import { profile, setProfile } from "./profile.js";
import { amend, state } from "./state.js";

/** @import { Changes } from "./state.js" */
/** @import { Info, Query, Status } from "./types.js" */

const LONGEST_HOLD = 10_000; // milliseconds for which a press or selected text delays an update
const HOLD_CHECK = 50; // milliseconds

/** What the page's controls and tabs were built from. @param {Info} info */
const shapeOf = ({ format, traits, metrics, counters }) =>
    JSON.stringify([format, traits, [...metrics, ...counters].map(({ name }) => name)]);

/**
 * The time of a moment in the edition that is shown, if it is another time in the next.
 * @param {Query} moment
 * @param {string} next
 */
async function timeIfMoved(moment, next) {
    try {
        const before = await get("summary", moment);
        const after = await get("summary", { ...moment, edition: next }).catch(() => null);
        return before.time === after?.time ? undefined : `${before.time}`;
    } catch {
        return undefined; // it is no moment, or the edition is gone: there is nothing to keep
    }
}

/**
 * A link may give a moment as the number of a tick or a snapshot, which can mean another time once
 * the file has grown. Such a number is replaced by its time.
 * @param {string} next
 */
async function keepMoments(next) {
    const before = state;
    const { at, snapshot, from, to } = before;
    /** @type {Changes} */
    const changes = {};
    for (const name of /** @type {const} */ (["at", "from", "to"])) {
        const time =
            before[name].startsWith("@") && (await timeIfMoved({ at: before[name] }, next));
        if (time) changes[name] = time;
    }
    const time = snapshot && (await timeIfMoved({ snapshot }, next));
    if (time) Object.assign(changes, { at: time, snapshot: "" });
    if (state !== before) await keepMoments(next);
    else if (Object.keys(changes).length > 0) amend({ at, snapshot, from, to, ...changes });
}

/** A click needs its element from press to release, and text that is being copied must stay. */
function isHeld() {
    const selection = getSelection();
    const layout = document.querySelector(".layout");
    if (selection && !selection.isCollapsed && layout?.contains(selection.anchorNode)) return true;
    return layout?.matches(":active") ?? false;
}

async function untilReleased() {
    const deadline = performance.now() + LONGEST_HOLD;
    while (isHeld() && performance.now() < deadline)
        await new Promise((resume) => setTimeout(resume, HOLD_CHECK));
}

/**
 * Shows the edition that a status describes.
 * @param {Status} status
 * @param {() => boolean} isWanted asked again before the page changes
 * @returns {Promise<number>} the milliseconds that the answers took
 */
export async function showEdition(status, isWanted) {
    let start = performance.now();
    const info = await get("info", { edition: status.edition });
    if (shapeOf(info) !== shapeOf(profile)) {
        await keepMoments(status.edition);
        if (isWanted()) location.reload();
        return 0;
    }
    for (;;) {
        await keepMoments(status.edition);
        const asked = state;
        const draw = await preparePanels(status.edition);
        const cost = performance.now() - start;
        await untilReleased();
        if (!isWanted()) return cost;
        if (state === asked) {
            keepingPlace(() => {
                setProfile(info, status);
                draw();
            });
            dispatchEvent(new Event("edition-drawn"));
            return cost;
        }
        start = performance.now();
    }
}
