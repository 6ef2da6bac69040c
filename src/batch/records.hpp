#pragma once

// What a batch keeps in .flo-batch about the files that it wrote. docs/batch.md describes the format.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/system.hpp"
#include "flo/io/outputs.hpp"

namespace flo::detail::batch {

inline constexpr const char* records_folder = ".flo-batch";

/// Absolute and without links, as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Short, and the same on every machine.
std::string fingerprint(std::string_view bytes);

/// A line that names an input and its state.
std::string version_of(const std::filesystem::path& input, const std::filesystem::path& resolved_folder);

/// Keeps other threads and processes from changing an output and its record, for as long as it is open.
files::OpenFile lock_record(const std::filesystem::path& folder, const std::filesystem::path& name);

/// The message for files that may not be replaced.
std::string refusal_of(const std::vector<std::string>& objections);

/// Of one output and its companions. All names are relative to the batch's folder.
class Record {
 public:
  using Path = std::filesystem::path;

  /// Of any version, or empty if there is none.
  Record(Path folder, Path name);

  [[nodiscard]] bool is_empty() const { return text_.empty(); }
  /// The line with the release, the job and its options.
  [[nodiscard]] std::string recipe() const;
  /// `input` is relative to the folder. With `or_neighbour`, any file beside it will do.
  [[nodiscard]] bool is_from(const Path& input, bool or_neighbour) const;
  /// The first input, relative to the folder, or nothing.
  [[nodiscard]] std::optional<Path> first_input() const;
  /// If these files were made from this origin and are all in place: why the job stopped short, or "".
  [[nodiscard]] std::optional<std::string> finished(const std::string& origin,
                                                    const std::vector<Path>& companions) const;

  /// Whether the file is as flo wrote it.
  [[nodiscard]] bool vouches_for(const Path& file) const;
  /// Why replacing the file would lose something, or nothing.
  [[nodiscard]] std::optional<std::string> objection_to_replacing(const Path& file) const;

  /// Adds itself to the files that wait, and takes its place before they do. It goes on vouching for their
  /// forerunners, which a crash may leave. Without `force`, it throws OptionError if it objects to one.
  void renew(const std::string& origin, const io::AllOrNone& outputs, const std::string& stall,
             bool force) const;
  /// Moves a file that it vouches for in among the records, where nothing takes it for a result.
  void set_aside(const Path& file) const;

 private:
  [[nodiscard]] Path kept_as(const Path& file, const char* ending) const;
  void read_earlier_version();

  Path folder_;
  Path name_;
  std::string text_;
  /// The size and time of each file, as the last run and earlier ones left it.
  std::map<Path, std::string> outputs_;
  std::map<Path, std::string> forerunners_;
  /// Version 2 did not list the companions.
  bool lists_companions_ = true;
};

}  // namespace flo::detail::batch
