#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <string>

#include "flo/io/mesh_file.hpp"
#include "flo/version.hpp"
#include "text.hpp"
#include "values.hpp"

namespace flo::cli {
namespace {

std::string mesh_formats() { return " (." + joined(io::extensions(), ", .") + ")"; }

void add_mesh(CLI::App& command, const std::string& name, std::filesystem::path& path,
              const std::string& help) {
  add_value(command, name, "FILE", path, to_path, help + mesh_formats())->required();
}

void add_common_options(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  app.add_option("--device", options.device, "auto (the default), host, cuda or cuda:N")->type_name("NAME");
  add_value(app, "--threads", "N", options.threads, to_count<1024>,
            "Host threads; by default one for each core");
  add_value(app, "--memory-limit", "SIZE", options.memory_limit, to_bytes,
            "The most working memory on the device, as in 1.5GiB");
  app.add_option_function<std::vector<std::string>>(
         "--allow-folder",
         [&arguments](const std::vector<std::string>& words) {
           for (const std::string& word : words) arguments.allowed_folders.push_back(to_path(word));
         },
         "A further folder in which a model's materials, images and buffers may lie; may be repeated")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_flag("--json", arguments.json, "Print one JSON object on standard output");
  app.add_flag("-q,--quiet", arguments.quiet, "Print no progress, warnings or summary");
}

void add_flag(CLI::App& command, const Flag& flag, const std::shared_ptr<NamedJob>& job) {
  const auto parse = [job, name = flag.name](const std::vector<std::string>& words) {
    job->parse(name, words);
  };
  if (flag.takes == Flag::Takes::nothing) {
    const auto turn = [parse](std::int64_t count) { parse({count > 0 ? "true" : "false"}); };
    command.add_flag_function(flag.spelling + ",!" + flag.negation, turn, flag.help)->take_last();
    return;
  }
  CLI::Option* option =
      command.add_option_function<std::vector<std::string>>(flag.spelling, parse, flag.help);
  option->type_name(flag.placeholder)->required(flag.is_required);
  if (flag.takes == Flag::Takes::word) option->expected(1)->allow_extra_args(false);
  if (flag.takes == Flag::Takes::pairs) option->type_size(2)->allow_extra_args(false);
}

/// A command with the options of the job's table. It sets `arguments.job` if it is the one that is named.
CLI::App& add_job(CLI::App& parent, const std::string& name, Arguments& arguments) {
  const auto job = std::make_shared<NamedJob>(name);
  CLI::App& command = *parent.add_subcommand(name, job->table().summary);
  command.preparse_callback([job, &arguments](std::size_t /*words*/) { arguments.job = job; });
  for (const Flag& flag : job->flags()) add_flag(command, flag, job);
  if (job->table().held != nullptr) {
    command.add_option("--pin", arguments.pins, "Vertices that stay, as indices from 0; may be repeated")
        ->type_name("FILE|boundary")
        ->allow_extra_args(false);
    add_value(command, "--region", "FILE", arguments.region, to_path, "The only vertices that may move");
  }
  command.add_flag_callback(
      "--no-weld", [&arguments] { arguments.options.weld = false; },
      "Let the copies of a vertex along a seam move apart");
  return command;
}

void add_mesh_job(CLI::App& app, const std::string& name, Arguments& arguments) {
  CLI::App& command = add_job(app, name, arguments);
  add_mesh(command, "IN", arguments.input, "The mesh to read");
  add_mesh(command, "OUT", arguments.output, "The mesh to write; it may be IN");
  if (NamedJob(name).table().has_frames)
    add_value(command, "--frames", "DIR", arguments.frames, to_path,
              "Also write the mesh after each step here");
  add_common_options(command, arguments);
}

void describe_export(CLI::App& command, Arguments& arguments) {
  add_mesh(command, "IN", arguments.input, "The mesh to read");
  add_value(command, "DIR", "DIR", arguments.output, to_path, "The folder to write; it is created if need be")
      ->required();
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
  add_value(command, "OUT", "FILE", arguments.output, to_path, "The picture to write (.png)")->required();
  command
      .add_option("--color", render.color,
                  "shaded (the default), distortion, curvature, checker, texture or intersections")
      ->type_name("NAME");
  add_value(command, "--before", "MESH", arguments.before, to_path, "The original of IN, drawn on its left");
  add_value(command, "--texture", "IMAGE", render.texture, to_path, "By default the one that the mesh names");
  add_value(command, "--values", "FILE", arguments.values, to_path,
            "Colour the vertices by these values or labels");
  add_value(command, "--size", "WxH", render.size, to_picture_size, "900x900, or 1600x900 with --before");
  add_value(
      command, "--view", "SIDE|AZ,EL", render.view, [](const std::string& word) { return word; },
      "front, back, left, right, top, bottom, or degrees; by default 35,15");
  command.add_option("--up", render.up, "The axis that points up; by default y")
      ->check(CLI::IsMember({"y", "z"}));
  add_value(command, "--limit", "X", render.limit, to_factor, "The top of the colour scale");
  command.add_flag("--bare", render.bare, "Leave out the captions and the legend");
  command.add_flag("--transparent", render.transparent, "Leave out the white background");
}

void describe_resample(CLI::App& command, Arguments& arguments) {
  Resampling& own = arguments.resampling;
  add_value(command, "DATA", "FILE", arguments.input, to_path, "Values, labels, a time series or a surface")
      ->required();
  add_value(command, "OUT", "FILE", arguments.output, to_path, "The file to write")->required();
  add_value(command, "--from", "SPHERE", own.from, to_path, "The sphere with the vertices of DATA")
      ->required();
  add_value(command, "--to", "SPHERE", own.to, to_path, "The sphere with the vertices of OUT")->required();
  command
      .add_flag_function(
          "--labels,!--no-labels", [&own](std::int64_t count) { own.labels = count > 0; },
          "Whether plain numbers are labels; by default they are if they are whole and lie in patches")
      ->take_last();
  command.add_flag_callback(
      "--no-average", [&own] { own.average = false; }, "Only interpolate, even towards a coarser mesh");
  add_value(command, "--mask", "FILE", own.mask, to_path,
            "The vertices of DATA that count; the others are missing");
  command.add_flag("--sum", own.sum, "Keep the total, as for areas and volumes");
}

void add_batch_folder(CLI::App& command, BatchOptions& batch) {
  add_value(command, "--out", "DIR", batch.folder, to_path, "The folder to write; it is created if need be")
      ->required();
  add_value(command, "--workers", "N", batch.workers, to_count<1024>,
            "The most meshes in hand on each device; 1 is one after another");
  command.add_flag("--force", batch.force,
                   "Redo what an earlier run has done, and replace files that are in the way");
}

/// A study is a batch of its own kind.
constexpr const char* study = "cortex";

CLI::App& add_study(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_job(app, study, arguments);
  command
      .add_option("SUBJECTS", arguments.batch_inputs,
                  "Their folders, as FreeSurfer, fMRIPrep or the HCP lay them out")
      ->required();
  add_batch_folder(command, arguments.batch);
  add_common_options(command, arguments);
  return command;
}

struct CommandEntry {
  const char* name;
  const char* summary;
  void (*describe)(CLI::App&, Arguments&);
  Command run;
};

void add_batch_options(CLI::App& job, Arguments& arguments) {
  BatchOptions& batch = arguments.batch;
  job.add_option("FILES", arguments.batch_inputs, "The meshes to read" + mesh_formats())->required();
  add_batch_folder(job, batch);
  add_value(job, "--relative-to", "DIR", batch.relative_to, to_path,
            "Keep the files' folders below this one");
  job.add_option("--format", batch.format, "Of the outputs; by default that of each input")
      ->check(CLI::IsMember(io::extensions()).description(""))
      ->type_name(joined(io::extensions(), "|"));
  add_common_options(job, arguments);
  job.get_option("--device")->description("auto (all, the default), or a list such as cuda:0,cuda:2,host");
}

void describe_batch(CLI::App& command, Arguments& arguments) {
  command.require_subcommand(0, 1);
  for (const std::string& name : NamedJob::names()) {
    if (name != study && NamedJob(name).table().suits_batches)
      add_batch_options(add_job(command, name, arguments), arguments);
  }
}

constexpr std::array commands{
    CommandEntry{"resample", "Carry values, labels or a surface from one sphere to another",
                 describe_resample, run_resample},
    CommandEntry{"export", "Write a mesh's operators as Matrix Market files", describe_export, run_export},
    CommandEntry{"batch", "Run a job on many meshes, over all devices", describe_batch, run_batch_command},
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
  for (const std::string& name : NamedJob::names()) {
    if (name != study) add_mesh_job(app, name, arguments);
  }
  Command chosen = nullptr;
  add_study(app, arguments).callback([&chosen] { chosen = run_cortex_command; });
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
  } catch (const OptionError& error) {
    throw OptionError(error.what() + pointer_to_help(app));
  }
  if (chosen == nullptr && arguments.job) return run_job_command;
  if (chosen == nullptr) throw OptionError("no command was given" + pointer_to_help(app));
  return chosen;
}

}  // namespace flo::cli
