TEMPLATE = subdirs
CONFIG -= qt

# Here too, so that what was found, or what is wrong, is said once.
include(cuda_compiler.pri)

defineReplace(missing_headers) {
    missing =
    for(header, 1) {
        probe = "$${LITERAL_HASH}if !__has_include(<$$header>)" "$${LITERAL_HASH}error" "$${LITERAL_HASH}endif"
        probe = $$join(probe, $$escape_expand(\\n))
        !system("echo $$system_quote($$probe) | $$QMAKE_CXX $$QMAKE_CXXFLAGS -E -x c++ - >/dev/null 2>&1"): \
            missing += $$header
    }
    return($$missing)
}

# add_part(make target, project file, folder of sources, parts it depends on, headers it needs, Qt modules)
defineTest(add_part) {
    sources = $$files($$FLO_SOURCE_DIR/$$3/*.cpp, true)
    missing = $$missing_headers($$5)
    for(module, 6): !equals(QT_MAJOR_VERSION, 6)|!qtHaveModule($$module): missing += "Qt 6 $$module"
    !isEmpty(missing): reason = "$$join(missing, ", ") not found (see scripts/install-dependencies)"
    else: isEmpty(sources): reason = "$$3 has no sources"

    $${1}.target = $$1
    isEmpty(reason) {
        SUBDIRS += $$1
        $${1}.file = $$2
        # Without this, make and "qmake -recursive" disagree on the name where it is that of the folder.
        $${1}.makefile = Makefile.$$1
        for(part, 4): contains(SUBDIRS, $$part): $${1}.depends += $$part
    } else {
        message("Leaving out the $$1: $${reason}.")
        QMAKE_EXTRA_TARGETS += $$1
        $${1}.commands = "@echo $$shell_quote(Cannot build the $$1: $${reason}.) >&2; false"
    }
    for(member, $$list(target file makefile depends commands)): export($${1}.$$member)
    export(SUBDIRS)
    export(QMAKE_EXTRA_TARGETS)
}

SUBDIRS = library
library.file = src/library.pro
library.target = library

tool_headers = CLI/CLI.hpp nlohmann/json.hpp
test_headers = gtest/gtest.h rapidcheck.h tiny_obj_loader.h assimp/Importer.hpp
benchmark_headers = benchmark/benchmark.h suitesparse/cholmod.h
qt_modules = widgets opengl openglwidgets

add_part(tool, demo/cli/tool.pro, demo/cli, library, $$tool_headers)
add_part(viewer, demo/viewer/viewer.pro, demo/viewer, library, , $$qt_modules)
add_part(examples, demo/examples/examples.pro, demo/examples, library)
add_part(tests, test/tests.pro, test, library tool, $$test_headers)
add_part(viewer_tests, test/viewer/viewer_tests.pro, test/viewer, viewer, gtest/gtest.h, $$qt_modules testlib)
add_part(benchmarks, test/benchmarks.pro, test/benchmarks, library, $$benchmark_headers)

include(qmake/install.pri)
