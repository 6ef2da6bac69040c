#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "surface.hpp"

namespace flo::detail::vtk {

/// The source's dataset, or a new one, with what has changed.
class Update {
 public:
  explicit Update(const files::Outgoing& outgoing) : outgoing_(outgoing), source_(outgoing.source) {
    if (outgoing.is_rewrite) {
      data_ = dataset_of(source_);
    } else {
      data_.cells = {std::vector<std::uint8_t>(source_.polygons.count(), polygon), source_.polygons.starts,
                     source_.polygons.vertices};
      if (!source_.space.empty())
        data_.field_data.push_back(
            {"SPACE", Scalar::string, 1, "", "", {source_.space.substr(source_.space.find('=') + 1)}});
    }
    faces_ = data_.cells.in_list(polygon);
  }

  /// Floats stay floats, unless that would crush a triangle.
  static bool rounds(const files::Source& source, const Coordinates& positions, bool is_rewrite) {
    return is_rewrite && dataset_of(source).points.type == Scalar::float32 &&
           files::fits_float(positions.cwiseAbs().maxCoeff()) && files::count_crushed(source, positions) == 0;
  }

  Dataset result() {
    const Coordinates& positions = outgoing_.positions;
    data_.points.type = rounds(source_, positions, outgoing_.is_rewrite) ? Scalar::float32 : Scalar::float64;
    data_.points.set_numbers(positions.data(), positions.size());
    if (!source_.space.empty() && data_.title.find(source_.space) == std::string::npos)
      data_.title += ' ' + source_.space;
    set_arrays();
    set_normals(Element::vertex, files::vertex_normals(source_, positions));
    if (outgoing_.is_rewrite)
      set_normals(Element::face,
                  updated_normals(source_, source_.face_normals, positions, outgoing_.warnings));
    if (is_new(Element::vertex, "color")) set_colors(Element::vertex, source_.vertex_colors);
    if (is_new(Element::face, "color")) set_colors(Element::face, source_.face_colors);
    if (is_new(Element::corner, "uv")) set_uvs();
    return std::move(data_);
  }

 private:
  [[nodiscard]] bool is_new(Element element, std::string_view name) const {
    return !outgoing_.is_rewrite || outgoing_.changes(element, name);
  }
  std::vector<DataArray>& arrays_on(Element element) {
    return element == Element::vertex ? data_.point_data : data_.cell_data;
  }

  /// Lines and single points get zeros.
  void fill(Element element, DataArray& array, std::vector<double> values) const {
    if (element == Element::face && static_cast<Index>(faces_.size()) < data_.cells.count()) {
      std::vector<double> of_cells(data_.cells.count() * array.columns);
      for (std::size_t k = 0; k < values.size(); ++k)
        of_cells[faces_[k / array.columns] * array.columns + k % array.columns] = values[k];
      values = std::move(of_cells);
    }
    array.set_numbers(values.data(), values.size());
  }

  /// It takes the place and the name of the array that is_like it. Without values, that one only goes.
  template <class IsLike>
  void set_role(Element element, DataArray fresh, std::vector<double> values, const IsLike& is_like) {
    std::vector<DataArray>& arrays = arrays_on(element);
    auto old = std::find_if(arrays.begin(), arrays.end(), is_like);
    if (old != arrays.end()) {
      fresh.name = old->name;
      old = arrays.erase(old);
    }
    if (values.empty()) return;
    for (DataArray& other : arrays) {
      if (other.role == fresh.role) other.role.clear();
    }
    fill(element, fresh, std::move(values));
    arrays.insert(old, std::move(fresh));
  }

  void set_normals(Element element, const std::vector<Vec3>& normals) {
    std::vector<double> values;
    for (const Vec3& normal : normals) {
      for (const double value : files::components(normal))
        values.push_back(files::fits_float(value) ? value : 0);
    }
    set_role(element, {"Normals", Scalar::float32, 3, "Normals"}, std::move(values), is_normals);
  }

  void set_colors(Element element, const std::vector<files::Color>& colors) {
    std::vector<double> values;
    for (const files::Color& color : colors) {
      for (const float channel : color) values.push_back(files::color_byte(channel));
    }
    set_role(element, {"Colors", Scalar::uint8, 4, "Scalars"}, std::move(values),
             [](const DataArray& array) { return array.is_colors(); });
  }

  void set_uvs() {
    std::vector<double> values;
    for (const files::Uv& uv : files::vertex_uvs(source_)) values.insert(values.end(), uv.begin(), uv.end());
    files::warn_of_loss(values.empty() && !source_.uvs.empty(), "VTK", "texture coordinates with seams",
                        outgoing_.warnings);
    set_role(Element::vertex, {"TCoords", Scalar::float64, 2, "TCoords"}, std::move(values), is_uvs);
  }

  void set_arrays() {
    for (const NamedArray& given : outgoing_.arrays) {
      if (files::is_appearance(given.name)) continue;
      if (given.element == Element::corner) {
        files::warn_of_loss(!files::is_removed(given), "VTK", files::title_of(given), outgoing_.warnings);
        continue;
      }
      std::vector<DataArray>& arrays = arrays_on(given.element);
      const std::vector<std::string> names = names_of(arrays, given.element);
      auto place = arrays.begin() + (std::find(names.begin(), names.end(), given.name) - names.begin());
      const bool is_whole =
          given.is_integral && std::all_of(given.values.begin(), given.values.end(), [](double value) {
            return std::abs(value) <= INT32_MAX && value == std::floor(value);
          });
      DataArray array{given.name, is_whole ? Scalar::int32 : Scalar::float64,
                      static_cast<std::size_t>(given.columns)};
      if (place != arrays.end()) {
        array.name = place->name;
        if (place->columns == array.columns && place->is_real() == array.is_real()) array.role = place->role;
        place = arrays.erase(place);
      }
      if (files::is_removed(given)) continue;
      fill(given.element, array, given.values);
      arrays.insert(place, std::move(array));
    }
  }

  const files::Outgoing& outgoing_;
  const files::Source& source_;
  Dataset data_;
  /// The cell of each face.
  std::vector<Index> faces_;
};

}  // namespace flo::detail::vtk
