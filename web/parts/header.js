/* The bar at the top: the profile's name, following, downloads, the theme and help. */

import { apiAddress, get, request } from "../core/api.js";
import { baked } from "../core/baked.js";
import { h } from "../core/dom.js";
import { currentGrouping, profile, selectionQuery } from "../core/profile.js";
import { reset, state } from "../core/state.js";
import { toggleTheme } from "../core/theme.js";
import { createLive } from "./live.js";
import { below, openMenu } from "./menu.js";
import { announceTask } from "./notices.js";
import { shortcut, showHelp } from "./shortcuts.js";

/** @type {Record<string, [text: string, hint: string]>} */
const FORMATS = {
    html: ["Web page", "One file that needs no server"],
    pprof: ["pprof", "For pprof, and what reads its profiles"],
    perfetto: ["Perfetto", "For the Perfetto trace viewer"],
    folded: ["Folded stacks", "For flame graph tools"],
    csv: ["CSV", "The table, for a spreadsheet"],
    svg: ["SVG", "A picture that scales"],
    png: ["PNG", "A picture for a bug report"],
    pdf: ["PDF", "A picture to print"],
    stat: ["Records", "The filtered log"],
};
const PICTURES = ["svg", "png", "pdf"];

/** Fetches the file first, so that a refusal is shown and not saved. */
async function download(/** @type {string} */ format) {
    const drawn = PICTURES.includes(format) && ["flame", "timeline"].includes(state.view);
    // Unless a grouping was chosen, each format has its own. The keys of a path depend on it, though.
    const by = state.path.length > 0 ? currentGrouping() : state.by;
    const query = { ...selectionQuery(), by, format, plot: drawn ? state.view : "" };
    const response = await request(apiAddress("export", query));
    const name = response.headers.get("Content-Disposition")?.match(/filename="(.*)"/)?.[1];
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name ?? `profile.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {HTMLElement} button */
async function offerDownloads(button) {
    const { exports } = await get("status");
    const items = exports.map((format) => {
        const [text, hint] = FORMATS[format] ?? [format, ""];
        return { text, hint, run: () => announceTask("Exporting", download(format)) };
    });
    openMenu(below(button), "The current selection, as", items);
}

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
