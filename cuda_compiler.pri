# Compiles CUDA_SOURCES with nvcc and links the static CUDA runtime. Needs GNU make 4.2 or later.
#
#     CUDA_SOURCES += kernels.cu
#     include(cuda_compiler.pri)
#     cuda: DEFINES += HAVE_CUDA
#
# Set these before the include, or on qmake's command line. The first three may also be in the environment.
#
#     CUDA_PATH             the toolkit; otherwise nvcc is sought on PATH
#     CUDA_ARCH             compute capabilities, such as "80 90"
#     CUDA_HOST_CXX         nvcc's host compiler
#     CUDA_MIN_ARCH         the oldest compute capability that the sources compile for
#     CUDA_FLAGS            more options for nvcc
#     CONFIG += no_cuda     leave CUDA out
#     CONFIG += cuda_quiet  do not say what was found
#
# When nvcc is used, CONFIG gains "cuda" and CUDA_INCLUDE_DIRS lists the toolkit's headers.

defineReplace(cuda_find_nvcc) {
    nvcc = $$CUDA_PATH/bin/nvcc
    !isEmpty(CUDA_PATH):exists($$nvcc): return($$nvcc)
    return($$system("command -v nvcc", lines))
}

# nvcc's account of preprocessing an empty file, or nothing if it rejects the host compiler.
defineReplace(cuda_try_host_compiler) {
    options = -ccbin $$system_quote($$1) -std=c++17 --verbose -E -x cu /dev/null -o /dev/null
    account = $$system("$$system_quote($$CUDA_NVCC) $$options 2>&1", lines, status)
    equals(status, 0): return($$account)
    return()
}

# The folders that follow an option in one of the settings that nvcc's account lists.
defineReplace(cuda_folders) {
    settings = $$find(cuda_account, "^.. $$1=")
    words = $$split(settings, \")
    words = $$find(words, "^($$2)?/")
    folders =
    for(word, words) {
        folder = $$replace(word, "^$$2", )
        folders += $$clean_path($$folder)
    }
    return($$folders)
}

defineReplace(cuda_local_architectures) {
    found = $$system("nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null", lines)
    found = $$replace(found, "\\.", )
    for(architecture, found): !contains(cuda_supported, $$re_escape($$architecture)): return()
    return($$unique(found))
}

# A word of its own, or one of a comma-separated list, with the -Xcompiler that it would leave empty.
defineReplace(cuda_without_profiling) {
    flags = " $$join(1, "  ") "
    flag = "(-pg|--profile)"
    flags = $$replace(flags, "(,$$flag)+(?=[, \"'])", )
    flags = $$replace(flags, "([= \"'])$$flag,", "\\1")
    flags = $$replace(flags, " ((-Xcompiler|--compiler-options)(=| +))?[\"']?$$flag[\"']?(?= )", )
    return($$split(flags, " "))
}

# The folder is part of the name, so that sources with equal base names do not clash.
defineReplace(cuda_object) {
    source = $$absolute_path($$1, $$_PRO_FILE_PWD_)
    name = $$relative_path($$source, $$_PRO_FILE_PWD_)
    return($$cuda_objects_dir/$$replace(name, /, -).o)
}

isEmpty(CUDA_PATH): CUDA_PATH = $$getenv(CUDA_PATH)
isEmpty(CUDA_ARCH): CUDA_ARCH = $$getenv(CUDA_ARCH)
isEmpty(CUDA_HOST_CXX): CUDA_HOST_CXX = $$getenv(CUDA_HOST_CXX)

CONFIG -= cuda
no_cuda {
    !cuda_quiet: message("Building for the host only: CONFIG has no_cuda.")
    return()
}
CUDA_NVCC = $$cuda_find_nvcc()
isEmpty(CUDA_NVCC) {
    !cuda_quiet: message("Building for the host only: nvcc is neither on PATH nor in CUDA_PATH/bin.")
    return()
}
CONFIG += cuda

cuda_candidates = $$CUDA_HOST_CXX
isEmpty(cuda_candidates): \
    cuda_candidates = $$last(QMAKE_CXX) g++ g++-15 g++-14 g++-13 g++-12 g++-11 g++-10 g++-9
for(candidate, cuda_candidates) {
    cuda_account = $$cuda_try_host_compiler($$candidate)
    isEmpty(cuda_account): next()
    CUDA_HOST_CXX = $$candidate
    break()
}
isEmpty(cuda_account): error("nvcc rejects the host compiler $$first(cuda_candidates): set CUDA_HOST_CXX to one \
    that this toolkit supports, or add CONFIG+=no_cuda.")

cuda_supported = $$system("$$system_quote($$CUDA_NVCC) --list-gpu-arch", lines)
cuda_supported = $$replace(cuda_supported, compute_, )
cuda_listed = $$cuda_supported
for(architecture, cuda_listed): !isEmpty(CUDA_MIN_ARCH):lessThan(architecture, $$CUDA_MIN_ARCH): cuda_supported -= $$architecture
CUDA_ARCH = $$replace(CUDA_ARCH, "sm_|\\.", )
CUDA_ARCH = $$replace(CUDA_ARCH, "[,;]", " ")
CUDA_ARCH = $$split(CUDA_ARCH, " ")
isEmpty(CUDA_ARCH): CUDA_ARCH = $$cuda_local_architectures()
cuda_ptx = $$CUDA_ARCH
isEmpty(CUDA_ARCH) {
    # Each architecture is a whole compilation. The oldest one's PTX serves every GPU without machine code.
    contains(cuda_supported, 90): CUDA_ARCH = 90
    else: CUDA_ARCH = 80
    cuda_ptx = $$first(cuda_supported) $$CUDA_ARCH
}
for(architecture, CUDA_ARCH) {
    plain = $$replace(architecture, "[af]$", )
    !contains(cuda_supported, $$re_escape($$plain)): \
        error("This toolkit cannot build for $$architecture: set CUDA_ARCH to some of $${cuda_supported}.")
}
!cuda_quiet: message("Building with $$CUDA_NVCC and $$CUDA_HOST_CXX: machine code for $$CUDA_ARCH, PTX for $${cuda_ptx}.")

CUDA_INCLUDE_DIRS = $$cuda_folders("(SYSTEM_)?INCLUDES", -I)
equals(TEMPLATE, subdirs): return()

cuda_library_dirs = $$cuda_folders(LIBRARIES, -L)
for(folder, cuda_library_dirs): exists($$folder/libcudart_static.a): LIBS += -L$$folder
LIBS += -lcudart_static -ldl -lrt -lpthread

cuda_options = -ccbin $$shell_quote($$CUDA_HOST_CXX) -Wno-deprecated-gpu-targets
!contains(CUDA_FLAGS, "--?std\\b.*"): cuda_options += -std=c++17
for(architecture, CUDA_ARCH): cuda_options += -gencode=arch=compute_$$architecture,code=sm_$$architecture
for(architecture, cuda_ptx): cuda_options += -gencode=arch=compute_$$architecture,code=compute_$$architecture
cuda_options += $$cuda_without_profiling($$CUDA_FLAGS)

cuda_objects_dir = cuda-$$basename(_PRO_FILE_)
cuda_objects_dir ~= s/\\.pro$//
cuda_stamp = $$cuda_objects_dir/command

# Of the C++ flags only those listed here reach nvcc, which keeps out -pg and -Wpedantic. make does the
# choosing, since qmake adds flags of its own after this file is read. The stamp changes with the command.
cuda_rules = \
    "cuda_host_flags = -O% -g -fPIC -fPIE -fopenmp -pthread -fvisibility% -Wall -Wextra" \
    "cuda_cxxflags = \$(filter-out \$(DEFINES),\$(CXXFLAGS))" \
    "cuda_command := $$shell_quote($$CUDA_NVCC) $$cuda_options \$(DEFINES) \$(INCPATH)" \
    "cuda_command += \$(filter -D% -U% -I/%,\$(cuda_cxxflags))" \
    "cuda_command += \$(addprefix -Xcompiler=,\$(filter \$(cuda_host_flags),\$(cuda_cxxflags)))" \
    "ifneq (\$(strip \$(file <$$cuda_stamp)),\$(strip \$(cuda_command)))" \
    "\$(file >$$cuda_stamp,\$(cuda_command))" \
    "endif" \
    ".DEFAULT_GOAL := first" \
    "-include \$(wildcard $$cuda_objects_dir/*.d)"
!write_file($$OUT_PWD/$$cuda_objects_dir/rules.mk, cuda_rules): error("Cannot write to $${OUT_PWD}.")
QMAKE_EXTRA_INCLUDES += $$cuda_objects_dir/rules.mk
QMAKE_DISTCLEAN += $$cuda_objects_dir/rules.mk $$cuda_stamp $$cuda_objects_dir/*.d

nvcc.input = CUDA_SOURCES
nvcc.output_function = cuda_object
nvcc.depends = $$OUT_PWD/$$cuda_stamp
nvcc.commands = $(cuda_command) -MMD -MP -MF $(@:.o=.d) -MT $@ -c ${QMAKE_FILE_IN} -o ${QMAKE_FILE_OUT}
nvcc.variable_out = OBJECTS
QMAKE_EXTRA_COMPILERS += nvcc
