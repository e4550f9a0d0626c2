/* Starts the Chromium that is installed: the one that CHROMIUM names, or else one on the PATH. */

import { chromium } from "playwright-core";
import { findBrowser } from "./browsers.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launchChromium() {
    const executablePath = findBrowser("CHROMIUM", NAMES);
    return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
