# Benchmarks and profile generators.
