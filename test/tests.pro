TARGET = flo-tests
include(common.pri)

QMAKE_CXXFLAGS_RELEASE = -Og
DEFINES -= NDEBUG

folders = $$sources_in(*)
for(other, $$list(benchmarks build fuzz viewer)): folders -= $$sources_in($$other)
# GoogleTest and Eigen cost each unit several seconds. While you work on one folder, more units rebuild sooner.
isEmpty(TEST_UNITS): TEST_UNITS = 3
unit = 0
for(folder, folders) {
    sources_$$unit += $$files($$folder/*.cpp)
    unit = $$num_add($$unit, 1)
    equals(unit, $$TEST_UNITS): unit = 0
}
for(unit, 0..$$TEST_UNITS): SOURCES += $$unit_of(tests_$${unit}.cpp, $$eval(sources_$$unit))
CUDA_SOURCES = $$unit_of(device.cu, $$sources_in(device/*.cu))

include(../qmake/link_library.pri)
LIBS += -lgtest_main -lgtest -lrapidcheck -ltinyobjloader -lassimp -lpthread

include(../qmake/thrust.pri)
!thrust_found: message("The tests need Thrust, which was not found (see scripts/install-dependencies).")
thrust_jobs = $$job_units(ThrustBackend, flo/device/thrust_backend.hpp, cpp)
SOURCES += $$thrust_jobs
source_flags($$thrust_jobs, "CXXFLAGS += -O1 $$thrust_openmp_flags")

include(../qmake/rebuild.pri)
