/* Finds a browser that is installed. None is ever downloaded. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The program that an environment variable names, or else the first of `names` on the PATH. */
export function findBrowser(variable, names) {
    const candidates = process.env.PATH.split(delimiter).flatMap((directory) =>
        names.map((name) => join(directory, name)),
    );
    const path = process.env[variable] ?? candidates.find(existsSync);
    if (!path) throw new Error(`install ${names[0]}, or name it in ${variable}`);
    return path;
}
