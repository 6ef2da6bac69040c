#include "option_values.hpp"

#include <cmath>
#include <limits>
#include <sstream>
#include <type_traits>

#include "flo/text.hpp"

namespace flo::detail {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

template <class Value>
bool holds(const Option& option) {
  return std::holds_alternative<Value*>(option.field) ||
         std::holds_alternative<std::optional<Value>*>(option.field);
}

/// A placeholder in small letters, such as "lh|rh", lists the words that are allowed.
bool lists_words(const Option& option) {
  return option.placeholder != nullptr && option.placeholder[0] >= 'a';
}

bool allows(const Option& option, const std::string& word) {
  const bool is_one = word.find('|') == std::string::npos;
  return !lists_words(option) ||
         (is_one &&
          ('|' + std::string(option.placeholder) + '|').find('|' + word + '|') != std::string::npos);
}

struct Assignment {
  const Option& option;
  const OptionValue& value;
  const double* number = std::get_if<double>(&value);
  const std::string* word = std::get_if<std::string>(&value);
  const Numbers* numbers = std::get_if<Numbers>(&value);

  template <class Field, class Value>
  static bool store(Field* field, Value given) {
    *field = std::move(given);
    return true;
  }

  bool operator()(bool* field) const {
    if (lists_words(option)) return word != nullptr && allows(option, *word) && store(field, true);
    if (number != nullptr) return store(field, *number != 0);
    return std::holds_alternative<bool>(value) && store(field, std::get<bool>(value));
  }
  bool operator()(double* field) const { return number != nullptr && store(field, *number); }
  bool operator()(int* field) const {
    return number != nullptr && *number == std::floor(*number) &&
           std::abs(*number) <= std::numeric_limits<int>::max() && store(field, static_cast<int>(*number));
  }
  bool operator()(Numbers* field) const {
    return number != nullptr ? store(field, Numbers{*number}) : numbers != nullptr && store(field, *numbers);
  }
  bool operator()(std::string* field) const {
    return word != nullptr && allows(option, *word) && store(field, *word);
  }
  bool operator()(Element* field) const {
    return word != nullptr && allows(option, *word) &&
           store(field, *word == "face" ? Element::face : Element::vertex);
  }
  bool operator()(fs::path* field) const { return word != nullptr && !word->empty() && store(field, *word); }

  bool operator()(std::vector<Target>* field) const {
    if (numbers == nullptr || numbers->size() % 4 != 0) return false;
    field->clear();
    for (const double* row = numbers->data(); row != numbers->data() + numbers->size(); row += 4)
      field->push_back(
          {std::abs(row[0]) <= max_vertices ? static_cast<Index>(row[0]) : -1, {row[1], row[2], row[3]}});
    return true;
  }

  bool operator()(std::vector<FeatureFiles>* field) const {
    const Words* names = std::get_if<Words>(&value);
    if (names == nullptr || names->size() % 2 != 0) return false;
    field->clear();
    for (std::size_t k = 0; k < names->size(); k += 2) field->push_back({(*names)[k], (*names)[k + 1]});
    return true;
  }

  bool operator()(Option::Weights weights) const {
    if (numbers == nullptr || numbers->size() != weights.features->size()) return false;
    for (std::size_t k = 0; k < numbers->size(); ++k) (*weights.features)[k].weight = (*numbers)[k];
    return true;
  }

  template <class Value>
  bool operator()(std::optional<Value>* field) const {
    if (std::holds_alternative<std::monostate>(value)) return store(field, std::nullopt);
    Value given{};
    return (*this)(&given) && store(field, std::move(given));
  }
};

}  // namespace

bool assign(const Option& option, const OptionValue& value) {
  return std::visit(Assignment{option, value}, option.field);
}

OptionValue value_of_words(const Option& option, const Words& words) {
  if (std::holds_alternative<std::vector<FeatureFiles>*>(option.field) || words.size() != 1) return words;
  const std::string& word = words.front();
  if (std::holds_alternative<bool*>(option.field) && (word == "true" || word == "false"))
    return word == "true";
  if (const std::optional<double> number = parse_number(word); number && option.takes_number())
    return *number;
  if (!std::holds_alternative<Option::Weights>(option.field)) return word;
  Numbers weights;
  std::istringstream list(word);
  for (std::string item; std::getline(list, item, ',');) {
    if (!parse_number(item)) return word;
    weights.push_back(*parse_number(item));
  }
  return weights;
}

std::string kind_of(const Option& option) {
  if (lists_words(option)) return option.placeholder;
  if (std::holds_alternative<std::optional<int>*>(option.field)) return "a whole number";
  if (option.takes_number()) return "a number";
  if (holds<fs::path>(option)) return "a path";
  if (holds<std::string>(option)) return "a word";
  if (std::holds_alternative<bool*>(option.field)) return "true or false";
  if (std::holds_alternative<Option::Weights>(option.field)) return "one number for each feature";
  return std::holds_alternative<std::vector<Target>*>(option.field)
             ? "vertices with their places"
             : "a file for the surface and one for the template";
}

std::string shown(const OptionValue& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return '\'' + on_one_line(*word) + '\'';
  if (const auto* number = std::get_if<double>(&value)) return short_text(*number);
  if (const auto* numbers = std::get_if<Numbers>(&value))
    return "a list of " + std::to_string(numbers->size());
  if (const auto* words = std::get_if<Words>(&value)) return "a list of " + std::to_string(words->size());
  return std::holds_alternative<bool>(value) ? "a truth value" : "nothing";
}

fs::path* path_in(const Option& option) {
  if (const auto* path = std::get_if<fs::path*>(&option.field)) return (*path)->empty() ? nullptr : *path;
  const auto* path = std::get_if<std::optional<fs::path>*>(&option.field);
  return path != nullptr && **path ? &***path : nullptr;
}

}  // namespace flo::detail
