# An installed flo, for a qmake project:
#
#     CONFIG += flo_header_only    # to link nothing, and run on the host alone
#     include(/usr/local/share/flo/flo.pri)
#
# EIGEN_PATH is the folder that holds Eigen/, if pkg-config does not know it.

flo_prefix = $$clean_path($$PWD/../..)

isEmpty(EIGEN_PATH): EIGEN_PATH = $$system("pkg-config --cflags-only-I eigen3 2>/dev/null | sed 's/^-I//'")
isEmpty(EIGEN_PATH): EIGEN_PATH = /usr/include/eigen3
!exists($$EIGEN_PATH/Eigen/Core): error("Eigen is not in $$EIGEN_PATH: install it, or set EIGEN_PATH.")

CONFIG += c++17
INCLUDEPATH += $$flo_prefix/include $$EIGEN_PATH
QMAKE_CXXFLAGS += -fopenmp
QMAKE_LFLAGS += -fopenmp

# What Eigen and flo's device headers need, should the project also include cuda_compiler.pri.
isEmpty(CUDA_MIN_ARCH): CUDA_MIN_ARCH = 60
CUDA_FLAGS += --extended-lambda --expt-relaxed-constexpr --diag-suppress 20012

!flo_header_only {
    DEFINES += FLO_LINKED
    LIBS += $$flo_prefix/lib/libflo.a -lz
    PRE_TARGETDEPS += $$flo_prefix/lib/libflo.a
    flo_cuda_runtime = $$flo_prefix/lib/flo/libcudart_static.a
    exists($$flo_cuda_runtime): LIBS += $$flo_cuda_runtime -ldl -lrt
    LIBS += -lpthread
}
