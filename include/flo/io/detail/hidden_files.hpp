#pragma once

// Files that flo keeps only while it works, and that a killed process leaves behind.

#include <filesystem>
#include <random>
#include <set>
#include <string>
#include <string_view>

#include "flo/io/detail/system.hpp"

namespace flo::detail::files {

inline constexpr std::size_t hidden_name_digits = 20;

inline std::string hidden_name(std::string_view prefix) {
  std::random_device random;
  const std::string digits = std::to_string(random()) + std::to_string(random());
  return std::string(prefix) + std::string(hidden_name_digits - digits.size(), '0') + digits;
}

/// Creates a file with such a name, and holds it. Null, with errno set, if that fails.
inline OpenFile create_held(const std::filesystem::path& path) {
  for (;;) {
    OpenFile file = open_file(path, "wbx");
    if (!file) return file;
    hold(file.get());
    // Until it was held, another process could take it for abandoned.
    if (std::error_code error; std::filesystem::exists(path, error) || error) return file;
  }
}

/// Removes those of the folder's files with such a name that nobody holds, and calls in_use(path) for the
/// rest.
template <class InUse>
void remove_abandoned(const std::filesystem::path& folder, std::string_view prefix, const InUse& in_use) {
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end; !unreadable && entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename().string();
    // Earlier releases wrote fewer digits, or hexadecimal ones.
    const bool is_ours = name.size() >= prefix.size() + 14 && name.rfind(prefix, 0) == 0 &&
                         name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos;
    if (is_ours && remove_if_abandoned(entry->path()) == Holder::alive) in_use(entry->path());
  }
}

inline constexpr std::string_view temporary_prefix = ".flo-";

/// Each thread looks through a folder only once, since it may go on to write thousands of files there.
inline void remove_abandoned_temporaries(const std::filesystem::path& folder) {
  thread_local std::set<std::filesystem::path> cleared;
  if (cleared.insert(folder).second) remove_abandoned(folder, temporary_prefix, [](const auto& /*path*/) {});
}

}  // namespace flo::detail::files
