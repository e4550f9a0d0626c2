/* Starts the Firefox that is installed: the one that FIREFOX names, or else one on the PATH.
 * Playwright drives it through WebDriver BiDi, so it need not be Playwright's own build. */

import { mkdtempSync, readdirSync, renameSync, rmSync, statSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { firefox } from "playwright-core";
import { findBrowser } from "./browsers.js";

const NAMES = ["firefox-esr", "firefox"];

/* Playwright turns off updates, telemetry and most other services. These turn off the rest. */
const OFFLINE = {
    "app.normandy.enabled": false,
    "browser.region.network.url": "",
    "browser.region.update.enabled": false,
    "browser.topsites.contile.enabled": false,
    "dom.push.connection.enabled": false,
    "extensions.blocklist.enabled": false,
    "extensions.systemAddon.update.enabled": false,
    "network.captive-portal-service.enabled": false,
    "network.dns.disabled": true,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
};

/**
 * Gives the open pages a "download" event for each file that arrives in a folder. Playwright drops
 * Firefox's own event if the download is no navigation, and that of a blob is none.
 *
 * Firefox reserves the name with an empty file, writes a ".part" file, and then renames that. So a
 * download that is empty is never reported.
 */
function reportDownloads(browser, folder) {
    return watch(folder, () => {
        for (const name of readdirSync(folder)) {
            const file = statSync(join(folder, name), { throwIfNoEntry: false });
            if (!file?.isFile() || file.size === 0 || name.endsWith(".part")) continue;

            // Moving it frees the name for the next download.
            const path = join(mkdtempSync(join(folder, "done-")), name);
            renameSync(join(folder, name), path);
            const download = { path: async () => path, suggestedFilename: () => name };
            const pages = browser.contexts().flatMap((context) => context.pages());
            for (const page of pages) page.emit("download", download);
        }
    });
}

export async function launchFirefox() {
    const executablePath = findBrowser("FIREFOX", NAMES);
    const downloadsPath = mkdtempSync(join(tmpdir(), "profview-downloads-"));
    const browser = await firefox.launch({
        channel: "moz-firefox",
        executablePath,
        downloadsPath,
        firefoxUserPrefs: OFFLINE,
        // With this, Firefox aborts rather than connect to the Internet. Without it, a release
        // ignores services.settings.server.
        env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    });
    const watcher = reportDownloads(browser, downloadsPath);
    browser.on("disconnected", () => {
        watcher.close();
        rmSync(downloadsPath, { recursive: true });
    });
    return browser;
}
