#include "sources.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <sstream>
#include <string_view>
#include <utility>

#include "file_job/vertex_files.hpp"

namespace flo::detail::cortex {
namespace {

/// In order. There are none if it is no folder.
std::vector<fs::path> entries_in(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> entries(fs::directory_iterator(folder, absent), fs::directory_iterator{});
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::optional<fs::path> first_present(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    if (std::error_code absent; exists(path, absent)) return path;
  }
  return std::nullopt;
}

/// Empty if the name does not tell.
std::string side_named_in(const fs::path& path) {
  const std::string structure = files::hemisphere_named_in(path);
  return structure.empty() ? "" : structure == "CortexLeft" ? "lh" : "rh";
}

std::string replaced(std::string words, const std::string& old, const std::string& fresh) {
  const std::size_t at = words.rfind(old);
  return at == std::string::npos ? words : words.replace(at, old.size(), fresh);
}

/// A file, with the parts of its name between dots and underscores.
struct Named {
  fs::path path;
  std::vector<std::string> words;

  explicit Named(fs::path file) : path(std::move(file)) {
    std::string name = path.filename().string();
    std::replace(name.begin(), name.end(), '_', '.');
    std::istringstream parts(name);
    for (std::string word; std::getline(parts, word, '.');) words.push_back(word);
  }

  [[nodiscard]] bool has(std::string_view word) const {
    return std::count(words.begin(), words.end(), word) > 0;
  }

  /// As BIDS has it: "fsLR" for the key "space-".
  [[nodiscard]] std::string value_of(std::string_view key) const {
    for (const std::string& word : words) {
      if (files::starts_with(word, key)) return word.substr(key.size());
    }
    return {};
  }

  /// The 32 of "32k" or "den-32k", or 0.
  [[nodiscard]] double density() const {
    for (const std::string& word : words) {
      const std::string own = replaced(word, "den-", "");
      if (!own.empty() && own.back() == 'k') {
        if (const auto thousands = files::to_number(own.substr(0, own.size() - 1))) return *thousands;
      }
    }
    return 0;
  }
};

using Files = std::vector<Named>;

Files gifti_in(std::initializer_list<fs::path> folders, const std::string& side) {
  Files found;
  for (const fs::path& folder : folders) {
    for (const fs::path& path : entries_in(folder)) {
      // Hidden files, such as those that macOS adds to an archive, are no surfaces.
      if (path.filename().string()[0] != '.' && files::inner_extension_of(path) == "gii" &&
          side_named_in(path) == side)
        found.emplace_back(path);
    }
  }
  return found;
}

/// Those that have the first of the words that any has. Surfaces and values may share a word.
Files with_word(const Files& all, std::initializer_list<const char*> words, bool is_surface) {
  Files found;
  for (const char* word : words) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(found),
                 [&](const Named& file) { return file.has(word) && file.has("surf") == is_surface; });
    if (!found.empty()) break;
  }
  return found;
}

std::optional<fs::path> first_of(const Files& found) {
  return found.empty() ? std::nullopt : std::optional(found.front().path);
}

/// Without copies that were resampled to a template.
Files bids_surfaces_in(const fs::path& folder, const std::string& side) {
  Files own = gifti_in({folder}, side);
  const auto is_other = [](const Named& file) {
    return file.value_of("hemi-").empty() || file.density() > 0 ||
           !files::is_among(file.value_of("space-"), {"", "fsnative", "T1w"});
  };
  own.erase(std::remove_if(own.begin(), own.end(), is_other), own.end());
  return with_word(own, {"white", "smoothwm"}, true);
}

bool is_session(const fs::path& folder) { return files::starts_with(folder.filename().string(), "ses-"); }

/// The words that tell an annotation from the sphere.
std::string annotation_name(const Named& file, const Named& sphere) {
  std::string name;
  for (const std::string& word : file.words) {
    if (sphere.has(word) || files::is_among(word, {"label", "dparc", "dseg", "gz"})) continue;
    name += (name.empty() ? "" : ".") + word.substr(word.find('-') + 1);
  }
  return name.empty() ? "labels" : name;
}

/// Takes the finest sphere that has something to match at its own density.
void find_in_gifti(const Hemisphere& place, Template& atlas) {
  const Files all = gifti_in({place.folder, place.folder / "surf", place.folder / "label"}, place.side);
  Files spheres = with_word(all, {"sphere"}, true);
  std::stable_sort(spheres.begin(), spheres.end(),
                   [](const Named& a, const Named& b) { return a.density() > b.density(); });
  for (const Named& sphere : spheres) {
    // These have been warped to another template.
    if (!sphere.value_of("space-").empty() || !sphere.value_of("to-").empty()) continue;
    Files own;
    std::copy_if(all.begin(), all.end(), std::back_inserter(own),
                 [&](const Named& file) { return file.density() == sphere.density(); });
    atlas.sphere = sphere.path;
    atlas.depth = first_of(with_word(own, {"sulc", "refsulc"}, false));
    atlas.curvature = first_of(with_word(own, {"curv", "curvature"}, false));
    atlas.surface = first_of(with_word(own, {"white", "smoothwm", "midthickness"}, true));
    atlas.cortex = first_of(with_word(own, {"atlasroi", "desc-nomedialwall"}, false));
    if (!atlas.is_usable()) continue;
    for (const Named& file : with_word(own, {"label"}, false)) {
      if (file.path != atlas.cortex) atlas.annotations.emplace(annotation_name(file, sphere), file.path);
    }
    return;
  }
}

}  // namespace

Subject::Subject(const fs::path& white_surface)
    : white(white_surface), home(whole_folder(white_surface).parent_path()) {
  const fs::path folder = home;
  const std::string file = white.filename().string();
  if (folder.filename() == "surf") {
    side = file.substr(0, 2);
    home = folder.parent_path();
    name = home.filename().string();
    return;
  }
  side = side_named_in(white);
  home = folder.parent_path();
  const bool is_bids = folder.filename() == "anat";
  const std::string session = is_bids && is_session(home) ? '_' + home.filename().string() : "";
  if (!is_bids || !session.empty()) home = home.parent_path();
  name = home.filename().string() + session;
  // Several scans of one session differ in their names alone.
  if (is_bids && bids_surfaces_in(folder, "lh").size() + bids_surfaces_in(folder, "rh").size() > 2)
    name = file.substr(0, file.find("_hemi-"));
}

fs::path Subject::twin() const {
  const std::string file = white.filename().string();
  const bool is_left = side == "lh";
  if (files::starts_with(file, side + '.'))
    return white.parent_path() / ((is_left ? 'r' : 'l') + file.substr(1));
  const auto swapped = [&](const std::string& left, const std::string& right) {
    return white.parent_path() / replaced(file, is_left ? left : right, is_left ? right : left);
  };
  return file.find("hemi-") != std::string::npos ? swapped("hemi-L", "hemi-R") : swapped(".L.", ".R.");
}

std::optional<fs::path> Subject::thickness() const {
  const fs::path folder = white.parent_path();
  if (folder.filename() == "surf") return Hemisphere{folder.parent_path(), side}.find("thickness");
  const std::string file = white.filename().string();
  const std::string own =
      replaced(replaced(file, Named(white).has("white") ? "white" : "smoothwm", "thickness"), ".surf.gii",
               ".shape.gii");
  return first_present({folder / own, home / "MNINonLinear" / folder.filename() / own});
}

std::optional<fs::path> Subject::find_mask(const std::string& mask) const {
  const std::string own = side + '.' + mask;
  const fs::path folder = white.parent_path();
  std::vector<fs::path> places{home / "label" / own, home / "label" / (own + ".label"), folder / own,
                               home / own};
  const std::string named_side = side_named_in(mask);
  if (named_side.empty() || named_side == side)
    places.insert(places.end(), {folder / mask, home / mask, mask});
  for (const fs::path& place : places) {
    std::error_code absent;
    const fs::path file = file_of_property(place).value_or(place);
    if (exists(file, absent) && !is_directory(file, absent)) return place;
  }
  return std::nullopt;
}

std::vector<fs::path> white_surfaces_in(const fs::path& folder, const std::string& side) {
  if (const std::optional<fs::path> white = Hemisphere{folder, side}.find("white")) return {*white};
  std::vector<fs::path> sessions = entries_in(folder);
  sessions.erase(std::remove_if(sessions.begin(), sessions.end(), std::not_fn(is_session)), sessions.end());
  sessions.insert(sessions.begin(), folder);
  std::vector<fs::path> found;
  for (const fs::path& session : sessions) {
    for (const Named& file : bids_surfaces_in(session / "anat", side)) found.push_back(file.path);
  }
  // T1w comes first, since its areas are the person's own.
  for (const char* place :
       {"T1w/Native", "MNINonLinear/Native", "T1w/fsaverage_LR32k", "MNINonLinear/fsaverage_LR32k"}) {
    if (!found.empty()) break;
    if (const auto white = first_of(with_word(gifti_in({folder / place}, side), {"white"}, true)))
      found = {*white};
  }
  return found;
}

Template::Template(const Hemisphere& place)
    : name(place.subject()),
      sphere(place.find("sphere.reg") ? place.find("sphere.reg") : place.find("sphere")),
      depth(place.find("sulc")),
      curvature(place.find("curv")),
      surface(place.find("white")),
      cortex(first_present({place.file("label", "cortex.label")})),
      annotations(place.annotations()) {
  if (!sphere) find_in_gifti(place, *this);
}

std::string Template::complaint(const Hemisphere& place) {
  return place.folder.string() +
         ": a template needs a sphere, and a depth or a white surface, such as surf/" + place.side +
         ".sphere and surf/" + place.side + ".sulc, or the same in GIFTI as fs_LR has them";
}

}  // namespace flo::detail::cortex
