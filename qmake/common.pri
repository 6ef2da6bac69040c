# Compiler settings of every part. Include it first.

CONFIG -= qt depend_includepath
CONFIG += c++17 strict_c++ warn_on cuda_quiet

DESTDIR = $$FLO_BUILD_DIR/bin
OBJECTS_DIR = objects-$$TARGET

isEmpty(EIGEN_PATH): EIGEN_PATH = $$system("pkg-config --cflags-only-I eigen3 2>/dev/null | sed 's/^-I//'")
isEmpty(EIGEN_PATH): EIGEN_PATH = /usr/include/eigen3
!exists($$EIGEN_PATH/Eigen/Core): error("Eigen is not in $$EIGEN_PATH: install it, or set EIGEN_PATH.")
eigen_flags = -isystem $$shell_quote($$EIGEN_PATH)

INCLUDEPATH += $$FLO_SOURCE_DIR/include
DEFINES += FLO_LINKED
CONFIG(release, debug|release): DEFINES += NDEBUG

QMAKE_CXXFLAGS += $$eigen_flags -fopenmp
QMAKE_LFLAGS += -fopenmp
QMAKE_CXXFLAGS_WARN_ON = -Wall -Wextra -Wpedantic

# 20012 is about Eigen's annotations on defaulted functions.
CUDA_FLAGS += $$eigen_flags --extended-lambda --expt-relaxed-constexpr --diag-suppress 20012

werror {
    QMAKE_CXXFLAGS_WARN_ON += -Werror
    CUDA_FLAGS += --Werror all-warnings
}

# Not for nvcc: ccache would see only one of its passes over a file.
!no_ccache:system("command -v ccache >/dev/null"): QMAKE_CXX = ccache $$QMAKE_CXX

# source_flags(sources, assignment): a make assignment, such as "CXXFLAGS += -O2", for these sources alone.
defineTest(source_flags) {
    for(source, 1): flo_source_flags += "$$object_of($$source): $$2"
    export(flo_source_flags)
}

defineReplace(object_of) {
    name = $$basename(1)
    return($$OBJECTS_DIR/$$replace(name, "\\.cpp$", .o))
}

# sources_in(pattern): absolute paths, from a pattern relative to the project file.
defineReplace(sources_in) {
    return($$files($$_PRO_FILE_PWD_/$$1))
}

include(units.pri)
