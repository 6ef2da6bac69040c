#pragma once

// Finds a subject's and a template's files, under the names of FreeSurfer, fMRIPrep, the HCP and
// TemplateFlow.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layout.hpp"

namespace flo::detail::cortex {

/// All that follows from the name of a white surface.
struct Subject {
  explicit Subject(const fs::path& white_surface);

  [[nodiscard]] bool is_gifti() const { return files::inner_extension_of(white) == "gii"; }
  /// What the other hemisphere's surface would be called.
  [[nodiscard]] fs::path twin() const;
  [[nodiscard]] std::optional<fs::path> thickness() const;
  /// `mask` names a file of the subject's own, or any file. It may end in :LABEL, and then so does this.
  [[nodiscard]] std::optional<fs::path> find_mask(const std::string& mask) const;

  fs::path white;
  /// The subject's folder.
  fs::path home;
  /// With the session, if it has one.
  std::string name;
  std::string side;
};

/// One for each session.
std::vector<fs::path> white_surfaces_in(const fs::path& folder, const std::string& side);

/// One hemisphere's files in the template.
struct Template {
  explicit Template(const Hemisphere& place);

  [[nodiscard]] bool is_usable() const { return sphere && (depth || surface); }
  static std::string complaint(const Hemisphere& place);

  std::string name;
  std::optional<fs::path> sphere;
  std::optional<fs::path> depth;
  std::optional<fs::path> curvature;
  /// The white one, or else the middle one.
  std::optional<fs::path> surface;
  /// Marks all but the medial wall.
  std::optional<fs::path> cortex;
  std::map<std::string, fs::path> annotations;
};

}  // namespace flo::detail::cortex
