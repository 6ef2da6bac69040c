#pragma once

// Keeps the two builds of the public functions apart when one program holds both.
#ifdef FLO_LINKED
#define FLO_LINKAGE linked
#else
#define FLO_LINKAGE header_only
#endif
