"""One small profile of each format."""

from harness import corpus

SAMPLES = {
    "spacetime": "spacetime/zoo.spacetime",
    "memtrace": "memtrace/phases.ctf",
    "recording": "recording/svc.profview",
    "mame": "mame/md_tricks.regs.tr",
    "pico": "pico/damaged.bin",
    "stats-log": "stats-log/raw.log",
}


def sample(format):
    return corpus(SAMPLES[format])


def answers(server):
    """Much of what a server can say, less the name of its file."""
    info = server.api("info")
    del info["name"]
    info["properties"].pop("external_events", None)  # the stored caches are older than this
    found = [info]
    for metric in info["metrics"]:
        for by in ("site", "function"):
            query = {"metric": metric["name"], "by": by, "limit": 50}
            found += [server.api(name, **query) for name in ("top", "series", "flame")]
    found += [server.api("histogram")] if info["has_blocks"] else []
    return found + ([server.api("timeline")] if info["has_spans"] else [])
