/* What a search has found, in words that the table and the flame graph share. */

import { plural, share, valueIn } from "../core/format.js";
import { hidesFrames } from "../core/profile.js";
import { state } from "../core/state.js";

/** @import { Search } from "../core/types.js" */

const PARTIAL = "the exported file lacks the smallest boxes";

/** "1.20 MB (7.4%)": the stacks that have a match, each counted once. @param {Search} search */
export function matchedAmount(search) {
    const part = search.difference ? "" : ` (${share(search.matched, search.total)})`;
    const amount = valueIn(search.matched, search) + part;
    return search.partial ? `at least ${amount}; ${PARTIAL}` : amount;
}

/** @param {Search} search */
export function noMatch(search) {
    // An exported file has every row, and so knows of matches that it has no box for.
    if (search.partial && search.groups > 0)
        return `“${state.search}” is in ${plural(search.groups, "row")}, with ${matchedAmount(search)}.`;
    const text = `No name or place in the selection holds “${state.search}”`;
    const path = state.path.length > 0 ? " Only the frames below the path were searched." : "";
    const hidden = hidesFrames() ? " The frames that the filters hide were not searched." : "";
    return (search.partial ? `${text}, but ${PARTIAL}.` : `${text}.`) + path + hidden;
}
