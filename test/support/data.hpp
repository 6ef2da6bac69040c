#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace flo::test {

/// The folder named by FLO_TEST_DATA, with meshes/ and formats/ in it. Its models may not be shipped, so the
/// tests that need them are skipped without it. With it, a file that is missing fails its test.
inline std::optional<std::filesystem::path> test_data() {
  const char* folder = std::getenv("FLO_TEST_DATA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

}  // namespace flo::test
