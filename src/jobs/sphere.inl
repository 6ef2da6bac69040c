#include "compile_sphere.hpp"

FLO_MAP_TO_SPHERE(, FLO_BACKEND)
