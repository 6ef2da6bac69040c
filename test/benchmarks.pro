TARGET = flo-benchmarks
include(common.pri)

QMAKE_CXXFLAGS_RELEASE = -O2
QMAKE_CXXFLAGS += -isystem /usr/include/suitesparse

SOURCES = $$folder_units(benchmarks support)
CUDA_SOURCES = $$sources_in(benchmarks/*.cu)

include(../qmake/link_library.pri)

# OpenBLAS is named, and kept, so that CHOLMOD's calls go to it whichever BLAS is the system's default.
LIBS += -lbenchmark -Wl,--push-state,--no-as-needed -lopenblas -Wl,--pop-state -lcholmod -lpthread
cuda {
    LIBS += -lcusparse -lcublas
    for(folder, cuda_library_dirs): exists($$folder/libcudart_static.a): QMAKE_RPATHDIR += $$folder
}

include(../qmake/rebuild.pri)
