#include "jobs.hpp"

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/flo.hpp"
#include "values.hpp"

namespace flo::cli {
namespace {

/// The options that the command's flags fill in, and that then become its job.
template <class JobOptions>
JobOptions& options_of(CLI::App& command, Arguments& arguments) {
  const auto options = std::make_shared<JobOptions>();
  command.final_callback([options, &arguments] { arguments.job.emplace(*options); });
  return *options;
}

void add_held_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--pin", arguments.pins, "Vertices that stay, as indices from 0; may be repeated")
      ->type_name("FILE|boundary")
      ->allow_extra_args(false);
  add_value(command, "--region", "FILE", arguments.region, to_path, "The only vertices that may move");
}

void add_keep_apart(CLI::App& command, bool& keep_apart) {
  command.add_flag("--keep-apart", keep_apart, "Make no new self-intersections");
}

void describe_flow(CLI::App& command, Arguments& arguments) {
  auto& flow = options_of<FlowOptions>(command, arguments);
  add_value(
      command, "--steps", "N", flow.steps,
      [&arguments](const std::string& word) { return arguments.step_limit = to_count(word); },
      "The most steps to take; by default, until convergence");
  add_value(command, "--tau", "T", flow.tau, to_share, "The largest step, in (0, 1]; by default 1");
  add_value(command, "--price", "P", flow.price, to_size,
            "What distortion costs beside bending; by default 5");
  add_held_options(command, arguments);
}

void add_area(CLI::App& command, double& area) {
  add_value(command, "--area", "A", area, to_size,
            "How much areas count beside angles: 0 (the default) is conformal, and 1 balances them");
}

void describe_sphere(CLI::App& command, Arguments& arguments) {
  add_area(command, options_of<SphereOptions>(command, arguments).area);
}

void describe_flatten(CLI::App& command, Arguments& arguments) {
  auto& flatten = options_of<FlattenOptions>(command, arguments);
  add_area(command, flatten.area);
  command.add_flag("--uv", flatten.uv, "Keep the shape, and write the map as texture coordinates");
}

void describe_inflate(CLI::App& command, Arguments& arguments) {
  auto& inflate = options_of<InflateFileOptions>(command, arguments);
  add_value(command, "--length", "L", inflate.length, to_size,
            "How far to smooth, in the file's units; by default about 15 mm for a hemisphere");
  add_value(command, "--depth", "FILE", inflate.depth_file, to_path, "Also write the sulcal depth");
  add_value(command, "--curvature", "FILE", inflate.curvature_file, to_path,
            "Also write the curvature of IN");
}

void describe_register(CLI::App& command, Arguments& arguments) {
  auto& own = options_of<RegisterFileOptions>(command, arguments);
  add_value(command, "--to", "SPHERE", own.sphere, to_path, "The template's sphere")->required();
  const auto add_features = [&own](const std::vector<std::string>& words) {
    if (words.size() % 2 != 0)
      throw CLI::ValidationError("--feature", "give a file for the surface and one for the template");
    own.features.resize(words.size() / 2);
    for (std::size_t k = 0; k < own.features.size(); ++k) {
      own.features[k].own = to_path(words[2 * k]);
      own.features[k].of_template = to_path(words[2 * k + 1]);
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--feature", add_features,
          "Values on the surface, and those on the template that they should match; may be repeated")
      ->type_name("OWN TEMPLATE");
  const auto set_weights = [&own](const std::vector<std::string>& words) {
    if (words.size() != own.features.size())
      throw CLI::ValidationError("--weights", "give one for each feature");
    for (std::size_t k = 0; k < words.size(); ++k) own.features[k].weight = to_size(words[k]);
  };
  command
      .add_option_function<std::vector<std::string>>("--weights", set_weights,
                                                     "How much each feature counts; by default all alike")
      ->type_name("W,W")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_value(command, "--landmarks", "FILE", own.landmarks_file, to_path,
            "Lines of a vertex, and the template's vertex or the x, y and z that it goes to");
  add_value(command, "--strength", "S", own.strength, to_size,
            "More gives a closer match and more distortion; by default 1");
}

void describe_fair(CLI::App& command, Arguments& arguments) {
  auto& fair = options_of<FairOptions>(command, arguments);
  CLI::Option* radius = add_value(command, "--radius", "R", fair.radius, to_size,
                                  "The size of the detail, in mean edge lengths; by default 1");
  add_value(command, "--length", "L", fair.length, to_size, "The radius in the file's own units")
      ->excludes(radius);
  add_keep_apart(command, fair.keep_apart);
  add_held_options(command, arguments);
}

void describe_denoise(CLI::App& command, Arguments& arguments) {
  auto& denoise = options_of<DenoiseOptions>(command, arguments);
  add_value(command, "--strength", "S", denoise.strength, to_size,
            "Multiplies the noise that is found; by default 1");
  add_keep_apart(command, denoise.keep_apart);
  add_held_options(command, arguments);
}

void describe_minimize(CLI::App& command, Arguments& arguments) {
  auto& minimize = options_of<MinimizeFileOptions>(command, arguments);
  const auto to_volume = [](const std::string& word) {
    const double volume = parse_number(word).value_or(NAN);
    if (!(volume > 0 && volume < 1))
      refuse(word, "keep, or a reduced volume above 0 and under 1; only a perfect sphere reaches 1");
    return volume;
  };
  add_value(
      command, "--volume", "V|keep", minimize.volume,
      [&minimize, to_volume](const std::string& word) {
        minimize.keep_volume = word == "keep";
        return minimize.keep_volume ? std::nullopt : std::optional(to_volume(word));
      },
      "Hold the reduced volume, which is 1 for a sphere; by default it is free");
  add_value(
      command, "--curvature", "H|FILE", minimize.curvature_file,
      [&minimize](const std::string& word) -> std::optional<std::filesystem::path> {
        if (!parse_number(word)) return to_path(word);
        minimize.curvature = {to_factor(word)};
        return std::nullopt;
      },
      "The spontaneous curvature, or one for each vertex; 1 is that of a sphere of the mesh's area");
  add_value(command, "--targets", "FILE", minimize.targets_file, to_path,
            "Lines of a vertex and the x, y and z that it moves to");
  command.add_flag("--clamp", minimize.clamp, "Hold the boundary and its tangent planes");
  add_held_options(command, arguments);
}

Element to_element(const std::string& word) {
  if (word != "vertex" && word != "face") refuse(word, "vertex or face");
  return word == "vertex" ? Element::vertex : Element::face;
}

void describe_spin(CLI::App& command, Arguments& arguments) {
  auto& spin = options_of<SpinFileOptions>(command, arguments);
  add_value(command, "--rho", "FILE|IMAGE", spin.rho, to_path,
            "The change: text with a value per vertex or face, a PLY file, or a grey image")
      ->required();
  add_value(command, "--scale", "S", spin.scale, to_factor,
            "Multiplies rho; 1 is the curvature of a sphere of the mesh's area");
  command.add_option("--property", spin.property, "The PLY property to read; by default rho")
      ->type_name("NAME");
  add_value(command, "--per", "vertex|face", spin.per, to_element,
            "What the values belong to, where either would fit");
  add_held_options(command, arguments);
}

}  // namespace

const std::vector<JobEntry>& jobs() {
  static const std::vector<JobEntry> table{
      {"flow", "Round a mesh by conformal Willmore flow", "Round each mesh", describe_flow,
       /*has_frames=*/true},
      {"sphere", "Map a closed genus-0 mesh to the unit sphere", "Map each mesh to the unit sphere",
       describe_sphere},
      {"fair", "Remove detail below a radius, keeping the shape", "Remove each mesh's detail below a radius",
       describe_fair},
      {"denoise", "Remove noise, keeping sharp edges and flat faces", "Remove each mesh's noise",
       describe_denoise},
      {"minimize", "Find the equilibrium shape of a membrane", "Find each membrane's equilibrium",
       describe_minimize, /*has_frames=*/true},
      {"spin", "Apply a change of mean curvature", nullptr, describe_spin},
      {"flatten", "Map a surface with a boundary to the plane", "Map each mesh to the plane",
       describe_flatten},
      {"inflate", "Smooth a cortex for viewing, and measure its depth", "Smooth each cortex for viewing",
       describe_inflate},
      {"register", "Map a surface onto a template's sphere so that they match",
       "Map each mesh onto a template's sphere", describe_register},
  };
  return table;
}

}  // namespace flo::cli
