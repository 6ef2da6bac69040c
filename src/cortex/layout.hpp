#pragma once

// Where things are in folders laid out like FreeSurfer's subjects.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "flo/io/detail/freesurfer/cursor.hpp"
#include "flo/io/detail/freesurfer/names.hpp"

namespace flo::detail::cortex {

namespace fs = std::filesystem;

inline fs::path whole_folder(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

struct Hemisphere {
  fs::path folder;
  /// "lh" or "rh".
  std::string side;

  /// From a file such as SUBJECT/surf/lh.white.
  static Hemisphere of(const fs::path& file) {
    return {fs::absolute(file).lexically_normal().parent_path().parent_path(),
            file.filename().string().substr(0, 2)};
  }

  [[nodiscard]] std::string subject() const { return whole_folder(folder).filename().string(); }
  [[nodiscard]] fs::path file(const char* subfolder, const std::string& name) const {
    return folder / subfolder / (side + '.' + name);
  }

  /// In FreeSurfer's format or in GIFTI, gzipped or not.
  [[nodiscard]] std::optional<fs::path> find(const std::string& name) const {
    for (const char* format : {"", ".surf.gii", ".shape.gii", ".func.gii", ".gii", ".mgh", ".mgz"}) {
      for (const char* packing : {"", ".gz"}) {
        const fs::path path = file("surf", name + format + packing);
        if (std::error_code absent; exists(path, absent)) return path;
      }
    }
    return std::nullopt;
  }

  /// By name, such as "aparc". FreeSurfer's format comes before GIFTI.
  [[nodiscard]] std::map<std::string, fs::path> annotations() const {
    std::map<std::string, fs::path> found;
    for (const std::string_view ending :
         {".annot", ".annot.gz", ".label.gii", ".annot.gii", ".label.gii.gz", ".annot.gii.gz"}) {
      std::error_code absent;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder / "label", absent)) {
        const std::string name = entry.path().filename().string();
        if (name.size() <= 3 + ending.size() || !files::starts_with(name, side + '.') ||
            name.substr(name.size() - ending.size()) != ending)
          continue;
        found.emplace(name.substr(3, name.size() - 3 - ending.size()), entry.path());
      }
    }
    return found;
  }
};

/// One hemisphere's files in the template.
struct Template {
  std::string name;
  std::optional<fs::path> sphere;
  std::optional<fs::path> depth;
  std::optional<fs::path> curvature;
  std::map<std::string, fs::path> annotations;

  explicit Template(const Hemisphere& place)
      : name(place.subject()),
        sphere(place.find("sphere") ? place.find("sphere") : place.find("sphere.reg")),
        depth(place.find("sulc")),
        curvature(place.find("curv")),
        annotations(place.annotations()) {}

  [[nodiscard]] bool is_usable() const { return sphere && depth; }
  static std::string complaint(const Hemisphere& place) {
    return place.folder.string() + ": a template needs surf/" + place.side + ".sphere and surf/" +
           place.side + ".sulc, in FreeSurfer's format or GIFTI";
  }
};

inline fs::path picture_of(const Hemisphere& output) { return output.file("stats", "registration.png"); }
inline fs::path figures_of(const Hemisphere& output) { return output.file("stats", "registration.csv"); }

}  // namespace flo::detail::cortex
