/* Starts the Chromium that is installed: the one that CHROMIUM names, or else one on the PATH. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launchChromium() {
    const candidates = process.env.PATH.split(delimiter).flatMap((directory) =>
        NAMES.map((name) => join(directory, name)),
    );
    const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
    if (!executablePath) throw new Error("install Chromium, or name it in CHROMIUM");
    return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
