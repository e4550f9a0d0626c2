/* In the header: whether the page follows a file that grows, and the button that pauses it. */

import { h } from "../core/dom.js";
import { following, hasMore, isBeingWritten, togglePause, watchFollowing } from "../core/follow.js";
import { shortcut } from "./shortcuts.js";

/** @returns {[kind: string, text: string, detail: string]} */
function condition() {
    if (following.paused) return ["paused", "Paused", hasMore() ? "the file has grown" : ""];
    if (isBeingWritten()) return ["writing", "Following", ""];
    return ["quiet", "Following", "nothing new lately"];
}

/** Whether the page's own file is still there to be followed. */
function canFollow() {
    const { status, serverGone, superseded } = following;
    return !serverGone && !superseded && ["unchanged", "grown"].includes(status?.file ?? "");
}

export function createLive() {
    const description = "Pause or resume following a file that grows";
    const [word, note] = [h("b"), h("span")];
    const label = h("span", { role: "status" }, word, note);
    const button = h("button", { title: `${description} (l)`, onclick: togglePause });
    const element = h("div.live", {}, label, button);
    shortcut("Page", "l", description, togglePause);

    /** A screen reader speaks whenever the text is set. @type {(node: Node, text: string) => void} */
    const say = (node, text) => {
        if (node.textContent !== text) node.textContent = text;
    };
    watchFollowing(() => {
        const [kind, text, detail] = condition();
        element.hidden = !canFollow() || !(following.hasGrown || following.paused);
        element.dataset.kind = kind;
        say(word, text);
        say(note, detail && ` · ${detail}`);
        say(button, following.paused ? "Resume" : "Pause");
    });
    return element;
}
