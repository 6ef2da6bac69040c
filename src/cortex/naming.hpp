#pragma once

// The folder that each subject has in a study.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "batch/records.hpp"
#include "sources.hpp"

namespace flo::detail::cortex {

/// A subject goes by its own name. If another has that too, the names of the folders above it come first, as
/// in siteA_sub-01. Once a subject has results, it keeps the name that they have.
class Namer {
 public:
  /// The study need not exist.
  Namer(const std::vector<fs::path>& white_surfaces, fs::path study) : study_(std::move(study)) {
    for (const fs::path& white : white_surfaces) {
      const Subject subject(white);
      for (const std::string& name : names_for(subject)) claims_[name].insert(batch::resolved(subject.home));
    }
  }

  [[nodiscard]] Hemisphere output_for(const Subject& subject) const {
    const std::vector<std::string> names = names_for(subject);
    const auto first = [&](auto suits) { return std::find_if(names.begin(), names.end(), suits); };
    auto name = first([&](const std::string& own) { return owner_of(own, subject) == Owner::itself; });
    if (name == names.end()) {
      name = first([&](const std::string& own) {
        return claims_.at(own).size() == 1 && owner_of(own, subject) == Owner::nobody;
      });
    }
    return {name == names.end() ? subject.name : *name, subject.side};
  }

 private:
  enum class Owner { nobody, itself, another };

  static std::vector<std::string> names_for(const Subject& subject) {
    std::vector<std::string> names{subject.name};
    for (fs::path above = subject.home.parent_path(); above.has_filename(); above = above.parent_path())
      names.push_back(above.filename().string() + '_' + names.back());
    return names;
  }

  /// Of the results under that name. A surface that is gone, or that a link has hidden in a store such as
  /// DataLad's, may be the subject's own from before, and so the name is not given up for it.
  [[nodiscard]] Owner owner_of(const std::string& name, const Subject& subject) const {
    Owner owner = Owner::nobody;
    for (const std::string side : {"lh", "rh"}) {
      const std::optional<fs::path> input =
          batch::Record(study_, registered_sphere_of({name, side})).first_input();
      if (!input) continue;
      const fs::path white = (batch::resolved(study_) / *input).lexically_normal();
      if (white.parent_path() ==
          batch::resolved(side == subject.side ? subject.white : subject.twin()).parent_path())
        return Owner::itself;
      const std::string file = white.filename().string();
      const bool is_named =
          file.find("white") != std::string::npos || file.find("smoothwm") != std::string::npos;
      if (std::error_code absent; is_named && exists(white, absent)) owner = Owner::another;
    }
    return owner;
  }

  fs::path study_;
  std::map<std::string, std::set<fs::path>> claims_;
};

}  // namespace flo::detail::cortex
