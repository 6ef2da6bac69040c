TARGET = flo
include(../../qmake/common.pri)

QMAKE_CXXFLAGS_RELEASE = -O1

# CLI11 is large, and runs once.
parser = $$sources_in(command_line.cpp)
commands = $$sources_in(*.cpp)
commands -= $$parser
SOURCES = $$unit_of(commands.cpp, $$commands) $$parser
source_flags($$parser, "CXXFLAGS += -O0")

include(../../qmake/link_library.pri)
include(../../qmake/rebuild.pri)
