/* The banners under the header: warnings, a profile that has grown, a server that has gone. */

import { get } from "../core/api.js";
import { baked } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import { profile } from "../core/profile.js";

/** @import { Child } from "../core/dom.js" */

const POLL_INTERVAL = 2000; // milliseconds

const serverNotice = h("div", { role: "status" });
const taskNotice = h("div", { role: "status" });

/** @type {(kind: "info" | "warning" | "failure", ...children: Child[]) => HTMLElement} */
const notice = (kind, ...children) => h("p.notice", { className: kind }, ...children);

/**
 * Says that a task is running, if that takes a while, and why it failed, if it does.
 * @param {string} doing "Exporting"
 * @param {Promise<unknown>} task
 */
export async function announceTask(doing, task) {
    const timer = setTimeout(() => fill(taskNotice, notice("info", `${doing}…`)), 300);
    try {
        await task;
        fill(taskNotice);
    } catch (error) {
        const dismiss = h("button", { onclick: () => fill(taskNotice) }, "Dismiss");
        const reason = /** @type {Error} */ (error).message;
        fill(taskNotice, notice("failure", `${doing} failed: ${reason}.`, dismiss));
    }
    clearTimeout(timer);
}

const reloadPage = () => location.reload();
const loadRest = () => announceTask("Reading the rest", get("reload").then(reloadPage));

const SERVER_NOTICES = {
    well: () => null,
    gone: () =>
        notice(
            "failure",
            h("b", {}, "The server has gone."),
            " Start profview again on the same port, and this page will carry on.",
        ),
    grown: () =>
        notice(
            "info",
            "The profile has grown since it was read.",
            h("button", { onclick: loadRest }, "Load the rest"),
        ),
    replaced: () =>
        notice(
            "info",
            "The server has read the profile again.",
            h("button", { onclick: reloadPage }, "Show it"),
        ),
};

function watchServer() {
    /** @type {keyof typeof SERVER_NOTICES} */
    let condition = "well";
    /** @type {number | undefined} */
    let generation;

    /** @param {keyof typeof SERVER_NOTICES} next */
    const become = (next) => {
        if (next === condition) return;
        if (condition === "gone") dispatchEvent(new Event("server-back"));
        condition = next;
        fill(serverNotice, SERVER_NOTICES[next]());
    };
    const poll = async () => {
        const status = await get("status").catch(() => null);
        generation ??= status?.generation;
        if (!status) become("gone");
        else if (status.generation !== generation) become("replaced");
        else become(status.grown ? "grown" : "well");
        setTimeout(poll, POLL_INTERVAL);
    };
    addEventListener("server-gone", () => become("gone"));
    poll();
}

/** @param {NonNullable<typeof baked>["query"]} query */
function exportNotice({ by, filters }) {
    return notice(
        "info",
        h("b", {}, "An exported page"),
        `, grouped by ${[by, ...filters].join("; ")}. It has the largest rows and boxes at fixed `,
        "moments. Left out: other moments, groupings and filters, drilling down, and the other ",
        "views. For those, open the profile with profview serve.",
    );
}

export function createNotices() {
    const { base } = profile;
    const warnings = [
        ...profile.warnings,
        ...(base?.warnings.map((text) => `${base.name}: ${text}`) ?? []),
    ];
    if (!baked) watchServer();
    return h(
        "div.notices",
        {},
        serverNotice,
        taskNotice,
        baked && exportNotice(baked.query),
        ...warnings.map((text) => notice("warning", h("b", {}, "Warning: "), text)),
    );
}
