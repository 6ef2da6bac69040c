#include "compile_maps.hpp"

FLO_MAP_DESCENT(extern, FLO_BACKEND)
