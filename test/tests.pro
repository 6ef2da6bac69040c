TARGET = flo-tests
include(common.pri)

QMAKE_CXXFLAGS_RELEASE = -O1
DEFINES -= NDEBUG

SOURCES = $$sources_in(*.cpp, recursive)
CUDA_SOURCES = $$sources_in(*.cu, recursive)
for(folder, $$list(benchmarks build fuzz viewer)) {
    SOURCES -= $$sources_in($$folder/*.cpp, recursive)
    CUDA_SOURCES -= $$sources_in($$folder/*.cu, recursive)
}

include(../qmake/link_library.pri)
LIBS += -lgtest_main -lgtest -lrapidcheck -ltinyobjloader -lassimp -lpthread

include(../qmake/thrust.pri)
include(../qmake/jobs.pri)
thrust_jobs = $$job_sources(ThrustBackend, flo/device/thrust_backend.hpp, cpp)
SOURCES += $$thrust_jobs
thrust_sources = $$thrust_jobs $$sources_in(thrust_openmp/*.cpp, recursive)
thrust_found {
    source_flags($$thrust_sources, "CXXFLAGS += -O2 $$thrust_openmp_flags")
} else {
    message("Leaving out test/thrust_openmp: Thrust not found (see scripts/install-dependencies).")
    SOURCES -= $$thrust_sources
}

include(../qmake/rebuild.pri)
