#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "flo/errors.hpp"
#include "flo/version.hpp"

namespace flo::cli {
namespace {

constexpr const char* mesh_formats = " (.obj, .off, .ply or .stl)";

/// Whether all of the word is a number.
template <class Number>
bool parse(const std::string& word, Number& number) {
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, number);
  return error == std::errc() && stop == end;
}

[[noreturn]] void refuse(const std::string& word, const std::string& expected) {
  throw CLI::ValidationError("'" + word + "' is not " + expected);
}

int to_count(const std::string& word, int most) {
  int count = 0;
  if (!parse(word, count) || count < 0 || count > most) {
    refuse(word, "a whole number from 0 to " + std::to_string(most));
  }
  return count;
}

double to_share(const std::string& word) {
  double share = 0;
  if (!parse(word, share) || !(share > 0 && share <= 1)) refuse(word, "a number above 0 and at most 1");
  return share;
}

std::size_t to_bytes(const std::string& word) {
  const std::map<std::string, double> units{{"", 1},         {"b", 1},       {"kb", 1e3},     {"mb", 1e6},
                                            {"gb", 1e9},     {"tb", 1e12},   {"k", 0x1p10},   {"m", 0x1p20},
                                            {"g", 0x1p30},   {"t", 0x1p40},  {"kib", 0x1p10}, {"mib", 0x1p20},
                                            {"gib", 0x1p30}, {"tib", 0x1p40}};
  double number = -1;
  const char* stop = std::from_chars(word.data(), word.data() + word.size(), number).ptr;
  const auto unit = units.find(CLI::detail::to_lower(CLI::detail::trim_copy(stop)));
  if (unit == units.end() || !(number >= 0 && number * unit->second < 0x1p63)) {
    refuse(word, "a size such as 800MB or 1.5GiB");
  }
  return static_cast<std::size_t>(std::ceil(number * unit->second));
}

/// An option whose value goes through `convert` into `target`.
template <class Target, class Convert>
void add_value(CLI::App& app, const std::string& name, const std::string& value_name, Target& target,
               Convert convert, const std::string& help) {
  const auto store = [&target, name, convert](const std::string& word) {
    try {
      target = convert(word);
    } catch (const CLI::ValidationError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  app.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

std::filesystem::path to_path(const std::string& word) {
  if (word.empty()) refuse(word, "a path");
  return word;
}

void add_mesh(CLI::App& command, const std::string& name, std::filesystem::path& path,
              const std::string& help) {
  add_value(command, name, "FILE", path, to_path, help + mesh_formats);
  command.get_option(name)->required();
}

void add_common_options(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  app.add_option("--device", options.device, "auto (the default), host, cuda or cuda:N")->type_name("NAME");
  add_value(
      app, "--threads", "N", options.threads, [](const std::string& word) { return to_count(word, 1024); },
      "Host threads; by default one for each core");
  add_value(app, "--memory-limit", "SIZE", options.memory_limit, to_bytes,
            "The most working memory on the device, as in 1.5GiB");
  app.add_flag("--json", arguments.json, "Print one JSON object on standard output");
  app.add_flag("-q,--quiet", arguments.quiet, "Print no progress, warnings or summary");
}

void add_job_files(CLI::App& command, Arguments& arguments) {
  add_mesh(command, "IN", arguments.input, "The mesh to read");
  add_mesh(command, "OUT", arguments.output, "The mesh to write; it may be IN");
}

void add_held_options(CLI::App& command, HeldFiles& held) {
  command.add_option("--pin", held.pins, "Vertices that stay, as indices from 0; may be repeated")
      ->type_name("FILE|boundary")
      ->allow_extra_args(false);
  add_value(command, "--region", "FILE", held.region, to_path, "The only vertices that may move");
}

double to_factor(const std::string& word) {
  double factor = 0;
  if (!parse(word, factor) || !std::isfinite(factor)) refuse(word, "a number");
  return factor;
}

double to_size(const std::string& word) {
  const double size = to_factor(word);
  if (size < 0) refuse(word, "a number of 0 or more");
  return size;
}

void add_flow_options(CLI::App& command, Arguments& arguments) {
  add_value(
      command, "--steps", "N", arguments.steps,
      [](const std::string& word) { return to_count(word, std::numeric_limits<int>::max()); },
      "The most steps to take; by default, until convergence");
  add_value(command, "--tau", "T", arguments.tau, to_share, "The largest step, in (0, 1]; by default 1");
  add_value(command, "--price", "P", arguments.price, to_size,
            "What distortion costs beside bending; by default 5");
  add_held_options(command, arguments.held);
}

void describe_flow(CLI::App& command, Arguments& arguments) {
  add_job_files(command, arguments);
  add_flow_options(command, arguments);
  add_value(command, "--frames", "DIR", arguments.frames, to_path,
            "Also write the mesh after each step here");
}

void add_fair_options(CLI::App& command, Arguments& arguments) {
  add_value(command, "--radius", "R", arguments.radius, to_size,
            "The size of the detail, in mean edge lengths; by default 1, and 0.5 suits noise");
  add_held_options(command, arguments.held);
}

void describe_fair(CLI::App& command, Arguments& arguments) {
  add_job_files(command, arguments);
  add_fair_options(command, arguments);
}

void describe_spin(CLI::App& command, Arguments& arguments) {
  add_job_files(command, arguments);
  add_value(command, "--rho", "FILE|IMAGE", arguments.rho.path, to_path,
            "The change: text with a value per vertex or face, a PLY file, or a grey image");
  command.get_option("--rho")->required();
  add_value(command, "--scale", "S", arguments.scale, to_factor,
            "Multiplies rho; 1 is the curvature of a sphere of the mesh's area");
  command.add_option("--property", arguments.rho.property, "The PLY property to read; by default rho")
      ->type_name("NAME");
  command.add_option("--per", arguments.rho.per, "What the values belong to, where either would fit")
      ->check(CLI::IsMember({"vertex", "face"}).description(""))
      ->type_name("vertex|face");
  add_held_options(command, arguments.held);
}

void describe_export(CLI::App& command, Arguments& arguments) {
  add_mesh(command, "IN", arguments.input, "The mesh to read");
  add_value(command, "DIR", "DIR", arguments.output, to_path,
            "The folder to write; it is created if need be");
  command.get_option("DIR")->required();
}

void describe_info(CLI::App& command, Arguments& arguments) {
  add_mesh(command, "IN", arguments.input, "The mesh to read");
}

void describe_compare(CLI::App& command, Arguments& arguments) {
  add_mesh(command, "BEFORE", arguments.input, "The original mesh");
  add_mesh(command, "AFTER", arguments.after, "The same mesh, deformed");
}

void describe_render(CLI::App& command, Arguments& arguments) {
  RenderOptions& render = arguments.render;
  add_mesh(command, "IN", arguments.input, "The mesh to draw");
  add_value(command, "OUT", "FILE", arguments.output, to_path, "The picture to write (.png)");
  command.get_option("OUT")->required();
  command
      .add_option("--color", render.color, "shaded (the default), distortion, curvature, checker or texture")
      ->type_name("NAME");
  add_value(command, "--before", "MESH", render.before, to_path, "The original of IN, drawn on its left");
  add_value(command, "--texture", "IMAGE", render.texture, to_path, "By default the one that the mesh names");
  add_value(command, "--size", "WxH", render.size, to_picture_size, "900x900, or 1600x900 with --before");
  add_value(command, "--view", "SIDE|AZ,EL", render.view, to_view,
            "front, back, left, right, top, bottom, or degrees; by default 35,15");
  command.add_option("--up", render.up, "The axis that points up; by default y")
      ->check(CLI::IsMember({"y", "z"}));
  add_value(command, "--limit", "X", render.limit, to_scale_limit, "The top of the colour scale");
  command.add_flag("--bare", render.bare, "Leave out the captions and the legend");
  command.add_flag("--transparent", render.transparent, "Leave out the white background");
}

struct CommandEntry {
  const char* name;
  const char* summary;
  void (*describe)(CLI::App&, Arguments&);
  Command run;
};

constexpr std::array batch_jobs{
    CommandEntry{"flow", "Round each mesh", add_flow_options, run_flow},
    CommandEntry{"sphere", "Map each mesh to the unit sphere", [](CLI::App&, Arguments&) {}, run_sphere},
    CommandEntry{"fair", "Remove each mesh's detail below a radius", add_fair_options, run_fair},
};

void add_batch_options(CLI::App& job, Arguments& arguments) {
  BatchArguments& batch = arguments.batch;
  job.add_option("FILES", batch.inputs, std::string("The meshes to read") + mesh_formats)->required();
  add_value(job, "--out", "DIR", arguments.output, to_path, "The folder to write; it is created if need be");
  job.get_option("--out")->required();
  add_value(job, "--relative-to", "DIR", batch.relative_to, to_path,
            "Keep the files' folders below this one");
  job.add_option("--format", batch.format, "Of the outputs; by default that of each input")
      ->check(CLI::IsMember({"obj", "off", "ply", "stl"}).description(""))
      ->type_name("obj|off|ply|stl");
  add_value(
      job, "--workers", "N", batch.workers, [](const std::string& word) { return to_count(word, 1024); },
      "The most meshes in hand on each device; 1 is one after another");
  job.add_flag("--force", batch.force, "Redo what an earlier run has done");
  add_common_options(job, arguments);
  job.get_option("--device")->description("auto (all, the default), or a list such as cuda:0,cuda:2,host");
}

void describe_batch(CLI::App& command, Arguments& arguments) {
  command.require_subcommand(0, 1);
  for (const CommandEntry& entry : batch_jobs) {
    CLI::App& job = *command.add_subcommand(entry.name, entry.summary);
    entry.describe(job, arguments);
    job.callback([&batch = arguments.batch, &entry, own_options = job.get_options()] {
      batch.recipe = batch.job = entry.name;
      batch.command = entry.run;
      for (const CLI::Option* option : own_options) {
        for (const std::string& value : option->results())
          batch.recipe += ' ' + option->get_name() + ' ' + value;
      }
    });
    add_batch_options(job, arguments);
  }
}

constexpr std::array commands{
    CommandEntry{"flow", "Round a mesh by conformal Willmore flow", describe_flow, run_flow},
    CommandEntry{"sphere", "Map a closed genus-0 mesh to the unit sphere", add_job_files, run_sphere},
    CommandEntry{"fair", "Remove detail below a radius, keeping the shape", describe_fair, run_fair},
    CommandEntry{"spin", "Apply a change of mean curvature", describe_spin, run_spin},
    CommandEntry{"export", "Write a mesh's operators as Matrix Market files", describe_export, run_export},
    CommandEntry{"batch", "Run a job on many meshes, over all devices", describe_batch, run_batch},
    CommandEntry{"info", "Show a mesh's counts, topology and defects", describe_info, run_info},
    CommandEntry{"compare", "Measure how a mesh was deformed", describe_compare, run_compare},
    CommandEntry{"render", "Draw a mesh into a PNG file", describe_render, run_render},
    CommandEntry{"devices", "List the devices that flo can use", [](CLI::App&, Arguments&) {}, run_devices},
};

std::string pointer_to_help(const CLI::App& app) {
  std::string words = "flo ";
  for (auto chosen = app.get_subcommands(); !chosen.empty(); chosen = chosen.front()->get_subcommands()) {
    words += chosen.front()->get_name() + " ";
  }
  return "; see '" + words + "--help'";
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv, Arguments& arguments) {
  arguments.json = std::find(argv + 1, argv + argc, std::string("--json")) != argv + argc;

  CLI::App app("Changes the curvature of a mesh while keeping its angles.", "flo");
  app.set_version_flag("--version", std::string("flo ") + version);
  app.footer(
      "Exit status: 0 done, 1 a file is at fault, 2 wrong usage, 3 stopped short of the\n"
      "goal (the best mesh is written), 4 device or memory failure.");
  app.require_subcommand(0, 1);
  add_common_options(app, arguments);
  Command chosen = nullptr;
  for (const CommandEntry& entry : commands) {
    CLI::App& command = *app.add_subcommand(entry.name, entry.summary);
    entry.describe(command, arguments);
    add_common_options(command, arguments);
    command.callback([&chosen, &entry] { chosen = entry.run; });
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw OptionError(error.what() + pointer_to_help(app));
  }
  if (chosen == nullptr) throw OptionError("no command was given" + pointer_to_help(app));
  return chosen;
}

}  // namespace flo::cli
