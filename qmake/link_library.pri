# Links libflo, and the CUDA runtime if the library needs it.

flo_library = $$relative_path($$FLO_BUILD_DIR/lib/libflo.a, $$OUT_PWD)
LIBS += $$flo_library -lz
PRE_TARGETDEPS += $$OUT_PWD/$$flo_library

# Where scripts/bundle puts shared libraries. Unlike RUNPATH, RPATH also serves the libraries' own needs.
QMAKE_RPATHDIR += ../lib
QMAKE_LFLAGS += -Wl,--disable-new-dtags

include(../cuda_compiler.pri)
