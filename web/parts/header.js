/* The bar at the top: the profile's name, following, downloads, the theme and help. */

import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { profile } from "../core/profile.js";
import { reset } from "../core/state.js";
import { toggleTheme } from "../core/theme.js";
import { offerDownloads } from "./download.js";
import { createLive } from "./live.js";
import { announceTask } from "./notices.js";
import { shortcut, showHelp } from "./shortcuts.js";

/** @type {(key: string, text: string, description: string, action: () => void) => HTMLElement} */
function headerButton(key, text, description, action) {
    shortcut("Page", key, description, action);
    return h("button.quiet", { title: `${description} (${key})`, onclick: action }, text);
}

function downloadButton() {
    const button = headerButton("d", "Download", "Download an export", () =>
        announceTask("Listing the formats", offerDownloads(button)),
    );
    button.ariaHasPopup = "menu";
    return button;
}

export function createHeader() {
    const icon = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));
    const home = headerButton("h", "profview", "Back to the first screen", reset);
    home.classList.add("brand");
    home.prepend(h("img", { src: icon.href, alt: "" }));
    return h(
        "header",
        {},
        home,
        h("h1", { title: profile.name }, profile.name),
        h("span.tag", {}, profile.format),
        profile.base && h("span.tag", {}, `compared with ${profile.base.name}`),
        h("span.spacer"),
        !baked && createLive(),
        !baked && downloadButton(),
        headerButton("t", "Theme", "Switch between light and dark", toggleTheme),
        headerButton("?", "Keys", "List the keys", showHelp),
    );
}
