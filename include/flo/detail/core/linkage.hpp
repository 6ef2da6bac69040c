#pragma once

// FLO_LINKAGE keeps the two builds of a function apart when one program holds both. FLO_COMPILED marks a
// function whose definition is in a .inl file: the library compiles that once, and headers alone include it.
#ifdef FLO_LINKED
#define FLO_LINKAGE linked
#define FLO_COMPILED
#else
#define FLO_LINKAGE header_only
#define FLO_COMPILED inline
#endif
