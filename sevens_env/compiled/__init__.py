"""Support for code that Numba compiles: decorators, the cache, bit sets and atomics."""
