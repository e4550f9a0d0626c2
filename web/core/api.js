/* Asks the server, or in an exported file its stored answers. */

import { baked, bakedAnswer } from "./baked.js";
import { isTooLong, queryString } from "./state.js";

/** @import { Documents, Query } from "./types.js" */

/** No answer came at all. */
export class ServerGone extends Error {
    constructor() {
        super("the server does not answer");
    }
}

/** The server no longer has the profile, or the edition of it, that was asked about. */
export class EditionGone extends Error {}

const CONFLICT = 409;

/** The edition that requests ask about, unless they name another. */
let edition = "";

/** @param {string} name */
export function askAbout(name) {
    edition = name;
}

/**
 * @param {string} name
 * @param {Query} query
 */
export function apiAddress(name, query) {
    return `api/${name}?${queryString({ ...query, edition: query.edition ?? edition })}`;
}

/**
 * The successful response to a request; anything else is thrown, with the server's reason.
 * @param {string} name
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function send(name, query, signal) {
    const address = apiAddress(name, query);
    const [route, parameters] = address.split("?");
    const sent = isTooLong(parameters)
        ? fetch(route, { signal, method: "POST", body: new URLSearchParams(parameters) })
        : fetch(address, { signal });
    const response = await sent.catch((error) => {
        throw signal?.aborted ? error : new ServerGone();
    });
    if (response.ok) return response;
    const body = await response.json().catch(() => ({}));
    if (response.status === CONFLICT) throw new EditionGone(body.error);
    throw new Error(body.error ?? `the server answered with status ${response.status}`);
}

/**
 * @template {keyof Documents} Name
 * @param {Name} name
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Documents[Name]>}
 */
export async function get(name, query = {}, signal) {
    if (baked) return bakedAnswer(name, query);
    return (await send(name, query, signal)).json();
}
