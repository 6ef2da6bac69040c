TEMPLATE = lib
TARGET = flo
CONFIG += staticlib
include(../qmake/common.pri)

DESTDIR = $$FLO_BUILD_DIR/lib
INCLUDEPATH += $$PWD
QMAKE_CXXFLAGS_RELEASE = -O2

host_jobs = $$job_units(HostBackend, flo/host/backend.hpp, cpp)
SOURCES = $$host_jobs $$folder_units($$sources_in(*))
CUDA_SOURCES = $$job_units(CudaBackend, flo/device/cuda_backend.cuh, cu) $$unit_of(runtime.cu, $$sources_in(cuda/*.cu))
include(../cuda_compiler.pri)

# Optimizing takes most of the time, and pays only where there are loops over a mesh.
CONFIG(release, debug|release) {
    source_flags($$host_jobs, "CXXFLAGS += -O3")
    source_flags($$folder_units(batch cortex devices file_job jobs tables), "CXXFLAGS += -O1")
}

# The other objects are the same with and without CUDA, and so share their entries in ccache.
cuda: source_flags($$folder_units(devices), "CXXFLAGS += -DFLO_WITH_CUDA")

include(../qmake/rebuild.pri)
