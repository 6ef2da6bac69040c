#pragma once

#include <QStringList>
#include <QWidget>
#include <memory>

namespace flo::viewer {

/// Shows the viewer's window, and opens a mesh and its texture if `paths` names them.
std::unique_ptr<QWidget> open_window(const QStringList& paths, const QStringList& allowed_folders = {});

}  // namespace flo::viewer
