#pragma once

// What safe writing needs of the operating system, beyond the standard library.

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace flo::detail::files {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

inline std::string last_system_error() { return std::generic_category().message(errno); }

/// A file that a process holds stays; once that process has ended, however it did, the file is abandoned.
enum class Holder { none, alive, unknown };

#ifdef _WIN32

inline OpenFile open_file(const std::filesystem::path& path, const std::string& mode) {
  return OpenFile(_wfopen(path.c_str(), std::wstring(mode.begin(), mode.end()).c_str()));
}

using Identity = std::filesystem::path;

inline std::optional<Identity> identity_of(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent)
             ? std::optional(std::filesystem::canonical(path, absent))
             : std::nullopt;
}

inline bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
inline bool copy_owner(const std::filesystem::path& /*from*/, std::FILE* /*to*/) { return true; }

/// Windows neither removes nor renames an open file.
inline constexpr bool renames_open_files = false;
inline void hold(std::FILE* /*file*/) {}
inline Holder remove_if_abandoned(const std::filesystem::path& path) {
  std::error_code in_use;
  std::filesystem::remove(path, in_use);
  return in_use ? Holder::alive : Holder::none;
}

#else

inline OpenFile open_file(const std::filesystem::path& path, const std::string& mode) {
  return OpenFile(std::fopen(path.c_str(), (mode + 'e').c_str()));
}

/// The same for all the names of a file.
using Identity = std::pair<dev_t, ino_t>;

inline std::optional<Identity> identity_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Identity(status.st_dev, status.st_ino);
}

/// Some file systems cannot do it, and say so.
inline bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0 || errno == EINVAL; }

/// Returns whether owner and group are now the same. Only root may give a file away.
inline bool copy_owner(const std::filesystem::path& from, std::FILE* to) {
  struct stat old {};
  struct stat own {};
  if (stat(from.c_str(), &old) != 0 || fstat(fileno(to), &own) != 0) return true;
  const bool has_group = own.st_gid == old.st_gid || fchown(fileno(to), own.st_uid, old.st_gid) == 0;
  return (own.st_uid == old.st_uid || fchown(fileno(to), old.st_uid, old.st_gid) == 0) && has_group;
}

inline constexpr bool renames_open_files = true;

/// Until the file is closed.
inline void hold(std::FILE* file) { flock(fileno(file), LOCK_EX); }

inline Holder remove_if_abandoned(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return Holder::unknown;
  const bool is_free = flock(file, LOCK_SH | LOCK_NB) == 0;
  const Holder holder = is_free ? Holder::none : errno == EWOULDBLOCK ? Holder::alive : Holder::unknown;
  if (is_free) unlink(path.c_str());
  close(file);
  return holder;
}

#endif

#ifdef __linux__

/// The name by which a file that has none can be reached.
inline std::filesystem::path path_of(std::FILE* file) {
  return "/proc/self/fd/" + std::to_string(fileno(file));
}

/// A file that vanishes with its process unless it is given a name. Null where the file system has none.
inline OpenFile open_nameless(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  OpenFile file(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"));
  return file && access(path_of(file.get()).c_str(), F_OK) == 0 ? std::move(file) : nullptr;
}

inline bool give_name(std::FILE* nameless, const std::filesystem::path& name) {
  return linkat(AT_FDCWD, path_of(nameless).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

/// Says who else may read or write the file.
inline void copy_access_list(const std::filesystem::path& from, std::FILE* to) {
  constexpr const char* name = "system.posix_acl_access";
  std::string list(std::size_t{1} << 16U, '\0');
  const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
  if (size > 0) fsetxattr(fileno(to), name, list.data(), static_cast<std::size_t>(size), 0);
}

#else

inline std::filesystem::path path_of(std::FILE* /*file*/) { return {}; }
inline OpenFile open_nameless(const std::filesystem::path& /*folder*/) { return nullptr; }
inline bool give_name(std::FILE* /*nameless*/, const std::filesystem::path& /*name*/) { return false; }
inline void copy_access_list(const std::filesystem::path& /*from*/, std::FILE* /*to*/) {}

#endif

}  // namespace flo::detail::files
