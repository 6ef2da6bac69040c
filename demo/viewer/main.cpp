#include <QApplication>
#include <QCommandLineParser>
#include <QOpenGLContext>
#include <csignal>
#include <cstdio>

#include "flo/version.hpp"
#include "window.hpp"

namespace {

/// Qt would crash without either.
int give_up(const char* missing) {
  std::fprintf(stderr, "flo-viewer: error: there is no %s; 'flo render' draws a mesh without it\n", missing);
  return 1;
}

bool has_display() {
#ifdef Q_OS_LINUX
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
  return true;
#endif
}

}  // namespace

int main(int argc, char** argv) {
  // A limit on file size then fails a save, as a full disk does, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  if (!has_display()) return give_up("display");
  const QApplication application(argc, argv);
  QApplication::setApplicationVersion(flo::version);
  QCommandLineParser parser;
  parser.setApplicationDescription("Shows a mesh, and changes its curvature while keeping its angles.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("MESH", "A mesh in any of flo's formats", "[MESH]");
  parser.addPositionalArgument("COLOURS", "Its texture, or values or labels for its vertices", "[COLOURS]");
  const QCommandLineOption allowing(
      "allow-folder", "A further folder in which a model's materials, images and buffers may lie", "DIR");
  parser.addOption(allowing);
  parser.process(application);
  if (!QOpenGLContext().create()) return give_up("OpenGL");
  const auto window = flo::viewer::open_window(parser.positionalArguments(), parser.values(allowing));
  return QApplication::exec();
}
