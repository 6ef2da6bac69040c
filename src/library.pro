TEMPLATE = lib
TARGET = flo
CONFIG += staticlib
include(../qmake/common.pri)

DESTDIR = $$FLO_BUILD_DIR/lib
INCLUDEPATH += $$PWD
QMAKE_CXXFLAGS_RELEASE = -O3

include(../qmake/jobs.pri)
SOURCES = $$job_sources(HostBackend, flo/host/backend.hpp, cpp) $$sources_in(*.cpp, recursive)
CUDA_SOURCES = $$job_sources(CudaBackend, flo/device/cuda_backend.cuh, cu) $$sources_in(cuda/*.cu)
include(../cuda_compiler.pri)

# The other objects are the same with and without CUDA, and so share their entries in ccache.
cuda: source_flags($$sources_in(*device*.cpp), "CXXFLAGS += -DFLO_WITH_CUDA")

include(../qmake/rebuild.pri)
