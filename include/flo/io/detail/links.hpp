#pragma once

// Keeps the material files and images that a mesh file names within reach of an output in another folder.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flo/io/detail/atomic_file.hpp"
#include "flo/io/detail/output.hpp"
#include "flo/io/detail/reach.hpp"
#include "flo/io/detail/statements.hpp"

namespace flo::detail::files {

/// A name in a mesh file, and what it leads to.
struct Link {
  std::string name;
  std::filesystem::path file;
  /// Those that `file` names in turn.
  std::vector<std::filesystem::path> further = {};
};

/// From a link's name to the path that replaces it, with forward slashes.
using NewNames = std::map<std::string, std::string, std::less<>>;

/// Many programs look for images beside the mesh, whatever the material file's folder, so links keep their
/// names and the files are copied. Where that would replace another file, or leave the output's folder, the
/// link is pointed at the original instead.
class Relocation {
 public:
  Relocation() = default;
  Relocation(const std::vector<Link>& links, const std::filesystem::path& input,
             const std::filesystem::path& output)
      : from_(input.parent_path()), to_(std::filesystem::absolute(output).parent_path()) {
    for (const Link& link : links) {
      if (new_names_.count(link.name) > 0 || plan_copies(link)) continue;
      std::error_code error;
      const std::filesystem::path relative = std::filesystem::relative(link.file.parent_path(), to_, error);
      const std::filesystem::path folder = relative.empty() ? link.file.parent_path() : relative;
      new_names_[link.name] = (folder / link.file.filename()).generic_string();
    }
  }

  [[nodiscard]] const NewNames& new_names() const { return new_names_; }

  /// False if another process has taken one of the names since the plan was made.
  [[nodiscard]] bool make_copies() const {
    return std::all_of(copies_.begin(), copies_.end(), [](const auto& entry) {
      const auto& [target, original] = entry;
      const std::optional<std::string> bytes = contents_if_readable(original);
      if (!bytes) throw InputError(original.string() + " cannot be read: " + last_system_error());
      std::error_code reported_below;
      std::filesystem::create_directories(target.parent_path(), reported_below);
      AtomicFile copy(target);
      copy.write(*bytes);
      return copy.commit_if_absent();
    });
  }

 private:
  bool plan_copies(const Link& link) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(link.file, error)) return true;
    std::vector<std::filesystem::path> originals = link.further;
    originals.push_back(link.file);
    std::map<std::filesystem::path, std::filesystem::path> copies;
    for (const std::filesystem::path& original : originals) {
      if (!std::filesystem::is_regular_file(original, error)) continue;
      const std::filesystem::path relative = original.lexically_relative(from_);
      const std::filesystem::path target = to_ / relative;
      if (is_same_or_a_copy(original, target)) continue;
      const bool is_free =
          std::filesystem::symlink_status(target, error).type() == std::filesystem::file_type::not_found &&
          error != std::errc::not_a_directory;
      if (relative.empty() || *relative.begin() == ".." || !is_free || !open_file(original, "rb"))
        return false;
      copies.emplace(target, original);
    }
    copies_.merge(copies);
    return true;
  }

  static bool is_same_or_a_copy(const std::filesystem::path& original, const std::filesystem::path& other) {
    std::error_code absent;
    if (std::filesystem::equivalent(original, other, absent)) return true;
    return std::filesystem::file_size(original, absent) == std::filesystem::file_size(other, absent) &&
           contents_if_readable(original) == contents_if_readable(other);
  }

  std::filesystem::path from_;
  std::filesystem::path to_;
  /// From each copy to its original.
  std::map<std::filesystem::path, std::filesystem::path> copies_;
  NewNames new_names_;
};

/// Adds the file that a statement of `file` names, unless it is barred, or the name is a whole path that
/// leads there from anywhere.
inline void add_link(std::vector<Link>& links, const Source& source, const std::filesystem::path& file,
                     std::string_view name, Content content, Warnings& warnings) {
  const std::filesystem::path found = statements::beside(file, name);
  if (may_use(source, name, found, content, warnings) &&
      found != std::filesystem::path(name).lexically_normal())
    links.push_back({std::string(name), found});
}

}  // namespace flo::detail::files
