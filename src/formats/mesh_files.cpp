// The readers and writers that the headers also have, compiled once.

#include "encoding/deflate.hpp"
#include "gifti/gifti.hpp"
#include "gltf/gltf.hpp"
#include "vtk/vtk.hpp"

#include "flo/io/detail/reading.inl"
#include "flo/io/detail/writing.inl"
