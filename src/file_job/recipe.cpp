// What a batch records of a job's table.

#include <iomanip>
#include <variant>

#include "batch/records.hpp"
#include "flo/io/detail/output.hpp"
#include "message.hpp"

namespace flo::detail {
namespace {

/// Spells an option's value, and collects the files that it names.
struct Spelling {
  std::vector<std::filesystem::path>& paths;

  std::string operator()(double number) const { return std::string(files::Buffer().number(number).bytes()); }
  std::string operator()(Element element) const { return std::to_string(static_cast<int>(element)); }
  std::string operator()(const std::string& word) const { return text(std::quoted(word)); }

  std::string operator()(const std::filesystem::path& path) const {
    paths.push_back(path);
    return "file";
  }

  std::string operator()(const std::vector<double>& numbers) const {
    if (numbers.size() <= 1) return (*this)(numbers.empty() ? 0 : numbers[0]);
    return batch::fingerprint(
        {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
  }

  std::string operator()(const std::vector<Target>& targets) const {
    std::vector<double> numbers;
    for (const auto& [vertex, place] : targets)
      numbers.insert(numbers.end(), {static_cast<double>(vertex), place[0], place[1], place[2]});
    return (*this)(numbers);
  }

  std::string operator()(const std::vector<FeatureFiles>& features) const {
    for (const FeatureFiles& feature : features)
      paths.insert(paths.end(), {feature.own, feature.of_template});
    return std::to_string(features.size());
  }

  std::string operator()(Option::Weights weights) const {
    std::vector<double> numbers;
    for (const FeatureFiles& feature : *weights.features) numbers.push_back(feature.weight);
    return (*this)(numbers);
  }

  template <class Value>
  std::string operator()(const std::optional<Value>& value) const {
    return value ? (*this)(*value) : "";
  }

  template <class Value>
  std::string operator()(Value* field) const {
    return (*this)(*field);
  }
};

}  // namespace

Recipe::Recipe(const JobTable& table, LayOut layout)
    : name(table.name), holds_vertices(table.held != nullptr), lay_out(std::move(layout)) {
  for (const Option& option : table.options) {
    if (option.role == Option::Role::names_output) std::visit(Spelling{further_outputs}, option.field);
    if (option.role != Option::Role::decides_result) continue;
    // A release that adds an option then leaves the records of those who do not give it valid.
    const std::string value = std::visit(Spelling{files}, option.field);
    if (!value.empty()) settings += text(' ', option.name, ' ', value);
  }
}

}  // namespace flo::detail
