/* Puts the page together, once it knows what the profile holds. */

import { baked, bakedState } from "./core/baked.js";
import { fill, h } from "./core/dom.js";
import { startFollowing } from "./core/follow.js";
import { isHeapProfile, isOfHolders, loadProfile, profile, watchProfile } from "./core/profile.js";
import { openWith } from "./core/state.js";
import { restoreTheme } from "./core/theme.js";
import { createChart } from "./parts/chart.js";
import { createFootprint } from "./parts/footprint.js";
import { createHeader } from "./parts/header.js";
import { createNotices } from "./parts/notices.js";
import { createDetails, createEvents, createFigures } from "./parts/overview.js";
import { createSuspects } from "./parts/suspects.js";
import { createTabs } from "./parts/tabs.js";
import { createToolbar } from "./parts/toolbar.js";

/** A browser fetches the icon again whenever the address changes, which here is at every click. */
async function pinIcon() {
    const link = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));
    if (link.href.startsWith("data:")) return;
    const picture = await fetch(link.href).then(
        (response) => response.text(),
        () => "",
    );
    if (picture) link.href = `data:image/svg+xml,${encodeURIComponent(picture)}`;
}

/**
 * What is most likely to hold the answer: the roots of a heap, or the user's own lines.
 * @returns {import("./core/state.js").Changes}
 */
function firstScreen() {
    if (isOfHolders(profile.metrics[0])) return { inverted: "1" };
    const { by, user_code } = profile.opening;
    return user_code ? { by, "user-code": "1" } : {};
}

/** @param {HTMLElement} app */
async function start(app) {
    restoreTheme();
    pinIcon();
    try {
        await loadProfile();
    } catch (error) {
        const text = `The profile could not be loaded: ${/** @type {Error} */ (error).message}`;
        app.replaceChildren(h("p.message.error", { role: "alert" }, text));
        return;
    }
    document.title = `${profile.name} – profview`;
    openWith(baked ? bakedState : firstScreen());
    const [figures, footer] = [h("div"), h("footer")];
    watchProfile(() => {
        fill(figures, createFigures());
        fill(footer, createEvents(), createDetails());
    });
    app.replaceChildren(
        createHeader(),
        createNotices(),
        h(
            "div.layout",
            { className: isHeapProfile() ? "with-sidebar" : "" },
            h("aside", { ariaLabel: "Summary" }, figures, createSuspects()),
            h("main", {}, createFootprint(), createToolbar(), createChart(), createTabs()),
            footer,
        ),
    );
    if (!baked) startFollowing();
}

start(/** @type {HTMLElement} */ (document.getElementById("app")));
