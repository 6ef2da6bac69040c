#include "compile_maps.hpp"
#include "compile_sphere.hpp"

FLO_MAP_TO_SPHERE(, FLO_BACKEND)
FLO_MAP_DESCENT(, FLO_BACKEND)
