// Registration, resampling, and the files of vertex data.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "flo/io/data_file.hpp"
#include "flo/register.hpp"
#include "flo/resample.hpp"
#include "job.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

using Path = std::filesystem::path;
using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using LabelFields = std::tuple<int, std::string, std::array<double, 4>>;

void construct_data(VertexData* place, const Table& rows, bool is_labels,
                    const std::vector<LabelFields>& labels, const Metadata& metadata,
                    const std::vector<Metadata>& column_metadata, const Table& points) {
  auto* data = new (place) VertexData{{rows.data(), rows.data() + rows.size()},
                                      static_cast<int>(rows.shape(1)),
                                      is_labels,
                                      {},
                                      metadata,
                                      column_metadata,
                                      {points.data(), points.data() + points.size()}};
  for (const auto& [key, name, color] : labels) data->labels.push_back({key, name, color});
}

nb::dict to_dictionary(const Metadata& metadata) {
  nb::dict all;
  for (const auto& [name, value] : metadata) all[to_text(name)] = to_text(value);
  return all;
}

nb::tuple fields_of(const VertexData& data) {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  nb::list labels;
  for (const Label& label : data.labels)
    labels.append(nb::make_tuple(label.key, to_text(label.name), label.color));
  nb::list columns;
  for (const Metadata& own : data.column_metadata) columns.append(to_dictionary(own));
  return nb::make_tuple(
      to_numpy<Rows>(Rows::Map(data.values.data(), data.rows(), data.columns)), data.is_labels, labels,
      to_dictionary(data.metadata), columns,
      to_numpy<Rows>(Rows::Map(data.points.data(), static_cast<Eigen::Index>(data.points.size() / 4), 4)),
      to_texts(data.warnings));
}

nb::tuple register_arrays(const NamedJob& job, const MeshArrays& sphere,
                          const std::vector<std::tuple<Values, Values, double>>& features,
                          const std::vector<std::pair<Index, std::array<double, 3>>>& places,
                          const std::optional<std::vector<Index>>& mask, const Values& surface,
                          const MeshArrays& arrays, nb::handle progress) {
  return run_on_arrays(job, arrays, progress,
                       [&](NamedJob& named, const MeshView& mesh, const View<double>& result) {
                         RegisterOptions request{named.as<RegisterFileOptions>()};
                         for (const auto& [own, wanted, weight] : features)
                           request.features.push_back({{own.data(), own.data() + own.size()},
                                                       {wanted.data(), wanted.data() + wanted.size()},
                                                       weight});
                         for (const auto& [vertex, place] : places)
                           request.landmarks.push_back({vertex, place});
                         request.mask = mask;
                         request.template_surface.assign(surface.data(), surface.data() + surface.size());
                         return register_surface(mesh, sphere.view(), request, result);
                       });
}

nb::tuple resample_arrays(const VertexData& data, const MeshArrays& from, const MeshArrays& to,
                          const Options& options, bool average, std::optional<bool> labels,
                          const std::optional<std::vector<Index>>& mask, bool sum) {
  const Resampled result = without_gil([&] {
    return resample(data, from.view(), to.view(), {options, average, labels, mask, sum});
  });
  return nb::make_tuple(fields_of(result.data), to_texts(result.report.warnings));
}

}  // namespace

void bind_brains(nb::module_& module) {
  nb::class_<VertexData>(module, "VertexData").def("__init__", construct_data);
  module.def("read_data", [](const Path& path, Index vertex_count) {
    return fields_of(without_gil([&] { return io::read_data(path, vertex_count); }));
  });
  module.def("write_data", [](const Path& path, const VertexData& data) {
    return to_texts(without_gil([&] { return io::write_data(path, data); }));
  });
  module.def("resample", resample_arrays, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("register", register_arrays, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace flo::python
