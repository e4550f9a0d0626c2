/* The banners under the header: warnings, a file that was replaced, a server that has gone. */

import { baked } from "../core/baked.js";
import { fill, h } from "../core/dom.js";
import {
    following,
    isBeingWritten,
    showNewRun,
    showServersProfile,
    watchFollowing,
} from "../core/follow.js";
import { loaded, profile } from "../core/profile.js";

/** @import { Child } from "../core/dom.js" */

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

/** @type {(text: string, task: () => Promise<void>) => HTMLElement} */
function loadButton(text, task) {
    const onclick = () => announceTask("Reading the new profile", task());
    return h("button", { onclick }, text);
}

const SERVER_NOTICES = {
    well: () => null,
    gone: () =>
        notice(
            "failure",
            h("b", {}, "The server has gone."),
            " Start profview again on the same port, and this page will carry on.",
        ),
    superseded: () =>
        notice(
            "info",
            h("b", {}, "The server now has another profile."),
            " This page still shows the earlier one.",
            loadButton("Show it", showServersProfile),
        ),
    missing: () =>
        notice(
            "info",
            h("b", {}, "The file is now missing or empty."),
            " This page shows what it held before.",
        ),
    replaced: () =>
        notice(
            "info",
            h("b", {}, "The file was replaced."),
            " This is the earlier run.",
            loadButton("Show the new run", () => showNewRun(false)),
            loadButton("Compare with the run before", () => showNewRun(true)),
        ),
    overwritten: () =>
        notice(
            "info",
            h("b", {}, "The file was overwritten."),
            " Nothing more can be read of the run before.",
            loadButton("Show the new run", () => showNewRun(false)),
        ),
    stuck: () => notice("warning", `The file cannot be followed: ${following.failure}.`),
};

/** @returns {keyof typeof SERVER_NOTICES} */
function serverCondition() {
    const { status, serverGone, superseded, leaving, failure } = following;
    if (leaving) return "well";
    if (serverGone) return "gone";
    if (superseded) return "superseded";
    if (status?.file === "missing") return "missing";
    if (status?.file === "replaced") return status.intact ? "replaced" : "overwritten";
    return failure ? "stuck" : "well";
}

/**
 * An element that is filled again only when its notices read differently, so that a button in it
 * keeps the focus.
 * @param {() => Child[]} build
 */
function changingNotices(build) {
    const element = h("div", { role: "status" });
    watchFollowing(() => {
        const next = h("div", {}, ...build());
        if (next.textContent !== element.textContent) fill(element, ...next.childNodes);
    });
    return element;
}

function warningNotices() {
    const { base } = profile;
    const expected = isBeingWritten() ? (loaded?.end_warnings ?? []) : [];
    const warnings = [
        ...profile.warnings.filter((text) => !expected.includes(text)),
        ...(base?.warnings.map((text) => `${base.name}: ${text}`) ?? []),
    ];
    return warnings.map((text) => notice("warning", h("b", {}, "Warning: "), text));
}

/** @param {NonNullable<typeof baked>["query"]} query */
function exportNotice({ by, filters }) {
    const options = filters.flatMap((text, index) => [index ? "; " : " (", h("code", {}, text)]);
    return notice(
        "info",
        h("b", {}, "An exported page"),
        `, grouped by ${by}`,
        ...options,
        filters.length > 0 ? "). " : ". ",
        filters.length > 0 && "The summary is of the whole program, without these filters. ",
        "The table has every row. Left out: the smallest boxes, the curves of small rows, other ",
        "moments, zooms, groupings and filters, drilling down, and the other views. For those, ",
        "open the profile with profview serve.",
    );
}

export function createNotices() {
    return h(
        "div.notices",
        {},
        changingNotices(() => [SERVER_NOTICES[serverCondition()]()]),
        taskNotice,
        baked && exportNotice(baked.query),
        changingNotices(warningNotices),
    );
}
