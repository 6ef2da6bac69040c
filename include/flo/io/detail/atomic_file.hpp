#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "flo/io/detail/hidden_files.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail::files {

/// Writes beside the target and takes its place on commit(). Until then the target is untouched, and
/// destruction leaves nothing behind. Every failure is an InputError that names the target.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path) : name_(path.string()), target_(path) {
    follow_links();
    std::error_code absent;
    const std::filesystem::file_status old = std::filesystem::status(target_, absent);
    if (absent && absent != std::errc::no_such_file_or_directory) fail(absent.message());
    if (std::filesystem::exists(old)) {
      if (!std::filesystem::is_regular_file(old)) fail("it is a folder or a device; name a file");
      // Renaming would replace even a write-protected file.
      if (!open_file(target_, "ab")) fail(last_system_error());
    }
    open_temporary();
    if (!std::filesystem::exists(old)) return;
    keeps_owner_ = copy_owner(target_, file_.get());
    // Some file systems have no permissions, which is no reason to fail.
    std::filesystem::permissions(is_named_ ? temporary_ : path_of(file_.get()), old.permissions(), absent);
    copy_access_list(target_, file_.get());
  }
  AtomicFile(AtomicFile&& other) noexcept
      : name_(std::move(other.name_)),
        target_(std::move(other.target_)),
        temporary_(std::move(other.temporary_)),
        file_(std::move(other.file_)),
        is_named_(std::exchange(other.is_named_, false)) {}
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() {
    file_.reset();
    std::error_code ignored;
    if (is_named_) std::filesystem::remove(temporary_, ignored);
  }

  void write(std::string_view bytes) {
    if (bytes.empty()) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail(last_system_error());
  }

  /// While this points to a list, the files that this thread commits wait there; see io::AllOrNone.
  static std::vector<AtomicFile>*& waiting() {
    thread_local std::vector<AtomicFile>* list = nullptr;
    return list;
  }

  /// Waits for the disk first, so that a power cut leaves the old file or the new. Returns warnings.
  std::vector<std::string> commit() {
    std::vector<std::string> warnings;
    if (!keeps_owner_)
      warnings.push_back(name_ +
                         ": the file now belongs to you, since you may not give it its old owner or group");
    finish();
    waiting() != nullptr ? waiting()->push_back(std::move(*this)) : take_place();
    return warnings;
  }

  /// These are for a file that waits.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void take_place() {
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error) fail(error.message());
    is_named_ = false;
    file_.reset();
  }

  /// Replaces nothing, even if another process has just made the target. Returns whether it took the name.
  bool commit_if_absent() {
    finish();
    std::error_code error;
    std::filesystem::create_hard_link(temporary_, target_, error);
    if (!error) return true;
    if (std::filesystem::exists(target_, error)) return false;
    // The file system has no hard links.
    take_place();
    return true;
  }

 private:
  void finish() {
    if (!file_) return;
    if (std::fflush(file_.get()) != 0 || !flush_to_disk(file_.get())) fail(last_system_error());
    if (!is_named_ && !give_name(file_.get(), temporary_)) fail(last_system_error());
    is_named_ = true;
    if (!renames_open_files) file_.reset();
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(name_ + ": cannot be written: " + cause);
  }

  /// A link stays a link, and the file that it names is replaced.
  void follow_links() {
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; links < most_links && std::filesystem::is_symlink(target_, error); ++links) {
      target_ = target_.parent_path() / std::filesystem::read_symlink(target_, error);
    }
  }

  /// No signal leaves a nameless file behind, but network file systems have none.
  void open_temporary() {
    const std::filesystem::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
    remove_abandoned_temporaries(folder);
    temporary_ = folder / hidden_name(temporary_prefix);
    file_ = open_nameless(folder);
    if (file_) return hold(file_.get());
    file_ = create_held(temporary_);
    if (!file_) fail(errno == ENOENT ? "its folder does not exist; create it first" : last_system_error());
    is_named_ = true;
  }

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  OpenFile file_;
  bool is_named_ = false;
  bool keeps_owner_ = true;
};

}  // namespace flo::detail::files
