#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/shapes.hpp"

namespace flo::test {

struct Ran {
  int exit = -1;
  std::string out;
  std::string err;

  /// Throws unless standard output is exactly one JSON value.
  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// FLO_TOOL in the environment names another build of it.
inline std::filesystem::path tool() {
  const char* other = std::getenv("FLO_TOOL");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return other != nullptr ? other : FLO_TOOL;
}

/// Runs the tool from a shell, as a user would, in a folder of its own. Paths are relative to that.
class Tool : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "flo-tool-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// In the script, `flo` is the tool.
  [[nodiscard]] Ran shell(const std::string& script) const {
    const std::string command = "cd " + quoted(folder_) + " && PATH=" + quoted(tool().parent_path()) +
                                ":$PATH && (" + script + ") </dev/null >.out 2>.err";
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(".out"), contents(".err")};
  }

  [[nodiscard]] Ran flo(const std::string& arguments) const { return shell("flo " + arguments); }

  static std::string quoted(const std::filesystem::path& path) {
    std::string word = "'";
    for (const char c : path.string()) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
  }

  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  [[nodiscard]] std::string contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  void put(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
  }

  void put_obj(const std::string& name, const Shape& shape) const {
    std::ofstream file(folder_ / name);
    file.precision(17);
    for (const auto p : shape.V.rowwise()) file << "v " << p[0] << ' ' << p[1] << ' ' << p[2] << '\n';
    for (const auto f : shape.F.rowwise())
      file << "f " << f[0] + 1 << ' ' << f[1] + 1 << ' ' << f[2] + 1 << '\n';
  }

  /// The vertices of an OBJ file that are bit for bit where the shape has them.
  [[nodiscard]] std::vector<Index> unmoved(const std::string& name, const Shape& shape) const {
    std::vector<Index> vertices;
    std::istringstream words(contents(name));
    Index vertex = 0;
    for (std::string word; words >> word;) {
      if (word != "v") continue;
      Eigen::RowVector3d p;
      words >> p[0] >> p[1] >> p[2];
      if (p == shape.V.row(vertex)) vertices.push_back(vertex);
      ++vertex;
    }
    return vertices;
  }

 private:
  std::filesystem::path folder_;
};

inline testing::AssertionResult has(const std::string& text, const std::string& piece) {
  if (text.find(piece) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << piece << "' is not in:\n" << text;
}

/// A failure that names `cause` on standard error.
inline testing::AssertionResult fails(const Ran& ran, int exit, const std::string& cause) {
  if (ran.exit != exit) return testing::AssertionFailure() << "exit " << ran.exit << ":\n" << ran.err;
  return has(ran.err, cause);
}

}  // namespace flo::test
