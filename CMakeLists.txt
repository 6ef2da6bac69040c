# flo's headers as the target flo::host, for FetchContent and add_subdirectory. qmake builds the rest.
cmake_minimum_required(VERSION 3.16)
project(flo LANGUAGES CXX)

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()
find_package(OpenMP QUIET COMPONENTS CXX)

add_library(flo_host INTERFACE)
add_library(flo::host ALIAS flo_host)
target_compile_features(flo_host INTERFACE cxx_std_17)
target_include_directories(flo_host INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(flo_host INTERFACE Eigen3::Eigen)
if(TARGET OpenMP::OpenMP_CXX)
  target_link_libraries(flo_host INTERFACE OpenMP::OpenMP_CXX)
endif()
