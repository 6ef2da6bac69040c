#include "flo/named_job.hpp"

#include <algorithm>
#include <memory>
#include <type_traits>

#include "flo/flo.hpp"
#include "flo/text.hpp"
#include "option_values.hpp"

namespace flo {

struct NamedJob::Kind {
  using Use = std::function<Report(std::unique_ptr<detail::Engine>)>;

  std::string name;
  std::any defaults;
  JobTable (*table)(std::any&);
  Options& (*options)(std::any&);
  FileJob (*on_files)(const std::any&);
  Report (*with_engine)(const std::any&, const MeshView&, const Use&) = nullptr;

  template <class ForFiles, class ForArrays>
  static Kind of() {
    ForFiles defaults;
    Kind kind{table_of(defaults).name, defaults,
              [](std::any& own) { return table_of(std::any_cast<ForFiles&>(own)); },
              [](std::any& own) -> Options& { return std::any_cast<ForFiles&>(own); },
              [](const std::any& own) { return FileJob(std::any_cast<const ForFiles&>(own)); }};
    if constexpr (!std::is_void_v<ForArrays>) {
      kind.with_engine = [](const std::any& own, const MeshView& mesh, const Use& use) {
        return detail::with_engine<ForArrays, const Use&>(mesh, std::any_cast<const ForFiles&>(own), use);
      };
    }
    return kind;
  }
};

namespace {

std::vector<Option> forms_of(const JobTable& table, std::string_view name) {
  std::vector<Option> forms;
  std::copy_if(table.options.begin(), table.options.end(), std::back_inserter(forms),
               [&](const Option& option) { return option.name == name; });
  if (forms.empty()) throw OptionError(table.name + (" has no option " + on_one_line(name)));
  return forms;
}

bool is_required(const Option& option) {
  return std::holds_alternative<std::filesystem::path*>(option.field);
}

std::string as_keyword(std::string_view name) { return std::string(name); }

std::string as_flag(std::string_view name) {
  std::string flag = "--" + std::string(name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

Flag flag_for(const Option& option) {
  Flag flag{option.name, as_flag(option.name), "", Flag::Takes::word, "", option.help, is_required(option)};
  if (option.placeholder != nullptr) flag.placeholder = option.placeholder;
  if (std::holds_alternative<std::vector<FeatureFiles>*>(option.field)) flag.takes = Flag::Takes::pairs;
  if (const auto* on = std::get_if<bool*>(&option.field)) {
    flag.takes = Flag::Takes::nothing;
    flag.negation = "--no-" + flag.spelling.substr(2);
    if (**on) flag.help += "; on by default";
  }
  if (option.number()) flag.help += "; by default " + detail::short_text(*option.number());
  return flag;
}

}  // namespace

const std::vector<NamedJob::Kind>& NamedJob::kinds() {
  static const std::vector<Kind> all{
#define FLO_JOB(unit, folder, JobOptions)
#define FLO_COMMAND(ForFiles, ForArrays) Kind::of<ForFiles, ForArrays>(),
#include "jobs.inl"
  };
  return all;
}

std::vector<std::string> NamedJob::names() {
  std::vector<std::string> all;
  for (const Kind& kind : kinds()) all.push_back(kind.name);
  return all;
}

NamedJob::NamedJob(std::string_view name) {
  std::string all;
  for (const Kind& kind : kinds()) {
    if (kind.name == name) kind_ = &kind;
    all += (all.empty() ? "" : ", ") + kind.name;
  }
  if (kind_ == nullptr) throw OptionError("there is no job '" + on_one_line(name) + "'; use one of " + all);
  own_ = kind_->defaults;
}

JobTable NamedJob::table() { return kind_->table(own_); }
Options& NamedJob::options() { return kind_->options(own_); }

std::vector<Flag> NamedJob::flags() {
  std::vector<Flag> all;
  for (const Option& option : table().options) {
    const auto known =
        std::find_if(all.begin(), all.end(), [&](const Flag& flag) { return flag.name == option.name; });
    if (known == all.end()) {
      all.push_back(flag_for(option));
    } else {
      known->placeholder += (known->placeholder.empty() ? "" : "|") + std::string(option.placeholder);
      known->help += std::string("; ") + option.help;
    }
  }
  return all;
}

void NamedJob::assign(std::string_view name, const OptionValue& value,
                      std::string (*spelt)(std::string_view)) {
  const JobTable all = table();
  std::string kinds;
  for (const Option& form : forms_of(all, name)) {
    kinds += (kinds.empty() ? "" : " or ") + detail::kind_of(form);
    if (!detail::assign(form, value)) continue;
    form.check(spelt(name));
    if (!std::holds_alternative<std::monostate>(value)) given_.emplace_back(name);
    const auto is_given = [&](const char* other) {
      return std::count(given_.begin(), given_.end(), other) > 0;
    };
    for (const Option& option : all.options) {
      if (option.excludes != nullptr && is_given(option.name) && is_given(option.excludes))
        throw OptionError("give " + spelt(option.excludes) + " or " + spelt(option.name) + ", not both");
    }
    return;
  }
  throw OptionError(spelt(name) + " must be " + kinds + ", not " + detail::shown(value));
}

void NamedJob::set(std::string_view name, const OptionValue& value) { assign(name, value, as_keyword); }

void NamedJob::parse(std::string_view name, const std::vector<std::string>& words) {
  assign(name, detail::value_of_words(forms_of(table(), name).front(), words), as_flag);
}

void NamedJob::resolve_paths(const std::filesystem::path& start) {
  for (const Option& option : table().options) {
    if (std::filesystem::path* path = detail::path_in(option)) *path = start / *path;
    const auto* features = std::get_if<std::vector<FeatureFiles>*>(&option.field);
    for (std::size_t k = 0; features != nullptr && k < (*features)->size(); ++k) {
      // A name that is no file is that of a property.
      for (std::filesystem::path* name : {&(**features)[k].own, &(**features)[k].of_template}) {
        if (std::error_code absent; exists(start / *name, absent)) *name = start / *name;
      }
    }
  }
}

FileJob NamedJob::on_files() {
  for (const Option& option : table().options) {
    if (is_required(option) && detail::path_in(option) == nullptr)
      throw OptionError(kind_->name + " needs the option " + option.name);
  }
  return kind_->on_files(own_);
}

Report NamedJob::run(const MeshView& mesh, const View<double>& result,
                     const std::function<void(const Report&)>& on_step) {
  if (kind_->with_engine == nullptr) throw OptionError(kind_->name + " needs more than a mesh");
  for (const Option& option : table().options) {
    if (detail::path_in(option) != nullptr)
      throw OptionError(option.name + std::string(" names a file, which only a job on files takes"));
  }
  return kind_->with_engine(own_, mesh, [&](std::unique_ptr<detail::Engine> engine) {
    for (bool is_running = true; is_running;) {
      is_running = detail::step_and_tell(*engine, options());
      if (!is_running || on_step) engine->write_positions(result);
      if (on_step) on_step(engine->report());
    }
    return engine->report();
  });
}

}  // namespace flo
