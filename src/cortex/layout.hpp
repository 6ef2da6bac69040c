#pragma once

// Where things are in folders laid out like FreeSurfer's subjects.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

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

inline fs::path registered_sphere_of(const Hemisphere& output) { return output.file("surf", "sphere.reg"); }
inline fs::path picture_of(const Hemisphere& output) { return output.file("stats", "registration.png"); }
inline fs::path figures_of(const Hemisphere& output) { return output.file("stats", "registration.csv"); }
inline fs::path regions_of(const Hemisphere& output) { return output.file("stats", "regions.csv"); }

/// The files of one result: FreeSurfer's, and GIFTI beside it for those who brought GIFTI.
struct OutputNames {
  Hemisphere output;
  bool has_gifti;

  [[nodiscard]] std::vector<fs::path> surface(const std::string& name) const {
    return both("surf", name, name + ".surf.gii");
  }
  [[nodiscard]] std::vector<fs::path> values(const std::string& name) const {
    return both("surf", name, name + ".shape.gii");
  }
  [[nodiscard]] std::vector<fs::path> labels(const std::string& name) const {
    return both("label", name + ".annot", name + ".label.gii");
  }
  /// mris_preproc --cache-in NAME reads lh.NAME.mgh, and recon-all -qcache calls unsmoothed values fwhm0.
  [[nodiscard]] std::vector<fs::path> thickness(const std::string& atlas) const {
    std::vector<fs::path> all = values("thickness." + atlas);
    for (const char* start : {"thickness.", "thickness.fwhm0."})
      all.push_back(output.file("surf", start + atlas + ".mgh"));
    return all;
  }

  [[nodiscard]] std::vector<fs::path> both(const char* subfolder, const std::string& own,
                                           const std::string& gifti) const {
    std::vector<fs::path> all{output.file(subfolder, own)};
    if (has_gifti) all.push_back(output.file(subfolder, gifti));
    return all;
  }
};

}  // namespace flo::detail::cortex
