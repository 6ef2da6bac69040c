# flo::host     the headers alone, with OpenMP where the compiler has it
# flo::cuda     the compiled library, which needs neither nvcc nor the CUDA toolkit
# flo_WITH_CUDA whether that library was built with CUDA; if not, it runs on the host
#
# The components are "host" and "cuda". The second is found only if flo_WITH_CUDA is true.

include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(Threads)
find_package(OpenMP QUIET COMPONENTS CXX)

# Links are resolved first, as /lib may be one to /usr/lib.
get_filename_component(_flo_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_flo_prefix "${_flo_prefix}/../../.." ABSOLUTE)
set(_flo_cuda_runtime "${_flo_prefix}/lib/flo/libcudart_static.a")

set(flo_WITH_CUDA FALSE)
if(EXISTS "${_flo_cuda_runtime}")
  set(flo_WITH_CUDA TRUE)
endif()

if(NOT TARGET flo::host)
  add_library(flo::host INTERFACE IMPORTED)
  set_target_properties(flo::host PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${_flo_prefix}/include"
    INTERFACE_LINK_LIBRARIES Eigen3::Eigen)
  if(TARGET OpenMP::OpenMP_CXX)
    set_property(TARGET flo::host APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenMP::OpenMP_CXX)
  endif()

  add_library(flo::cuda STATIC IMPORTED)
  set_target_properties(flo::cuda PROPERTIES
    IMPORTED_LOCATION "${_flo_prefix}/lib/libflo.a"
    IMPORTED_LINK_INTERFACE_LANGUAGES CXX
    INTERFACE_COMPILE_DEFINITIONS FLO_LINKED
    INTERFACE_LINK_LIBRARIES "flo::host;z")
  if(flo_WITH_CUDA)
    set_property(TARGET flo::cuda APPEND PROPERTY INTERFACE_LINK_LIBRARIES
      "${_flo_cuda_runtime}" ${CMAKE_DL_LIBS} rt)
  endif()
  set_property(TARGET flo::cuda APPEND PROPERTY INTERFACE_LINK_LIBRARIES Threads::Threads)
  # The library calls OpenMP's runtime even if the user's compiler has none.
  if(NOT TARGET OpenMP::OpenMP_CXX)
    set_property(TARGET flo::cuda APPEND PROPERTY INTERFACE_LINK_LIBRARIES gomp)
  endif()
endif()

set(flo_host_FOUND TRUE)
set(flo_cuda_FOUND ${flo_WITH_CUDA})
foreach(_flo_component IN LISTS flo_FIND_COMPONENTS)
  if(flo_FIND_REQUIRED_${_flo_component} AND NOT flo_${_flo_component}_FOUND)
    set(flo_FOUND FALSE)
    set(flo_NOT_FOUND_MESSAGE
      "The flo in ${_flo_prefix} has no component '${_flo_component}'. It has host, and cuda if built with nvcc.")
  endif()
endforeach()

unset(_flo_component)
unset(_flo_cuda_runtime)
unset(_flo_prefix)
