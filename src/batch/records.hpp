#pragma once

// What a batch keeps in .flo-batch about each finished output. docs/batch.md describes the format.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "flo/batch_plan.hpp"

namespace flo::detail::batch {

inline constexpr const char* records_folder = ".flo-batch";

/// Absolute and without links, as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

std::string first_bytes(const std::filesystem::path& path, std::size_t count);

/// Short, and the same on every machine.
std::string fingerprint(std::string_view bytes);

/// `name` is the output's, below the folder.
std::filesystem::path record_path(const std::filesystem::path& folder, const std::filesystem::path& name);

/// What all outputs depend on, however a front end spelt it.
std::string origin_of(const FileJob& job, const std::filesystem::path& resolved_folder);

/// What one output depends on beside that.
std::string version_of(const std::filesystem::path& input, const std::filesystem::path& resolved_folder);

struct Record {
  enum class Says { nothing, done, other_options, earlier_release };
  Says says = Says::nothing;
  /// Why a job that is done stopped short, or empty.
  std::string stall = {};
};

Record read_record(const BatchTask& task);

/// Call it once the output is written.
void write_record(const BatchTask& task, const std::string& stall);

}  // namespace flo::detail::batch
