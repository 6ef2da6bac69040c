#pragma once

// The space that an array's coordinates are in, and the matrices to others. They travel as metadata.

#include <Eigen/LU>
#include <sstream>
#include <string>

#include "data_array.hpp"
#include "flo/io/detail/freesurfer/volume_geometry.hpp"

namespace flo::detail::gifti {

inline constexpr const char* transform_element = "CoordinateSystemTransformMatrix";
inline constexpr const char* unknown_space = "NIFTI_XFORM_UNKNOWN";
inline constexpr const char* scanner_space = "NIFTI_XFORM_SCANNER_ANAT";

struct Transform {
  std::string from = unknown_space;
  std::string to = unknown_space;
  Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();

  /// From two spaces and 16 numbers. What is absent keeps its default.
  static Transform of(const std::string& words) {
    std::istringstream stream(words);
    stream.imbue(std::locale::classic());
    Transform transform;
    stream >> transform.from >> transform.to;
    Eigen::Matrix4d given;
    for (int k = 0; k < 16; ++k) stream >> given(k / 4, k % 4);
    if (stream) transform.matrix = given;
    return transform;
  }

  [[nodiscard]] std::string numbers(const char* row_break) const {
    files::Buffer out;
    for (int k = 0; k < 16; ++k)
      out.text(k == 0 ? "" : k % 4 == 0 ? row_break : " ").number(matrix(k / 4, k % 4) + 0.0);
    return std::string(out.bytes());
  }

  [[nodiscard]] std::string words() const { return from + ' ' + to + ' ' + numbers(" "); }
};

inline Metadata metadata_with_spaces(const Node* array) {
  Metadata metadata = metadata_of(array);
  int count = 0;
  for (const Node* node : children(array, transform_element)) {
    const auto space = [&](const char* name) {
      const std::string words = text_of(node->first_node(name));
      return words.find("NIFTI_") == std::string::npos ? unknown_space : words;
    };
    const Transform transform = Transform::of(space("DataSpace") + ' ' + space("TransformedSpace") + ' ' +
                                              text_of(node->first_node("MatrixData")));
    if (count == 0 && transform.from == scanner_space && has_intent(array, "POINTSET"))
      metadata[files::real_ras_key] = "1";
    if (transform.words() != Transform().words()) metadata[files::transform_key(count++)] = transform.words();
  }
  return metadata;
}

/// As FreeSurfer writes it: between the scanner's space and its own, which is centred on the image and has
/// fixed axes.
inline Transform transform_for(const Metadata& metadata) {
  const bool is_real = files::entry_of(metadata, files::real_ras_key) == "1";
  if (!files::has_volume_geometry(metadata))
    return is_real ? Transform{scanner_space, scanner_space} : Transform();
  Eigen::Matrix4d to_scanner = Eigen::Matrix4d::Identity();
  for (int k = 0; k < 12; ++k)
    to_scanner(k % 3, k / 3) =
        files::to_number(files::entry_of(metadata, files::geometry_lines[2 + k / 3].keys[k % 3])).value_or(0);
  to_scanner.col(0) *= -1;
  to_scanner.col(1) *= -1;
  to_scanner.col(1).swap(to_scanner.col(2));
  if (!is_real) return {unknown_space, scanner_space, to_scanner};
  const Eigen::Matrix4d from_scanner = to_scanner.inverse();
  return from_scanner.allFinite() ? Transform{scanner_space, unknown_space, from_scanner}
                                  : Transform{scanner_space, scanner_space};
}

inline Node* add_array(Document& document, const std::string& intent, Metadata metadata) {
  Node* array = document.add(document.root(), "DataArray");
  document.set(array, "Intent", intent);
  Node* list = document.add(array, "MetaData");
  for (int count = 0; metadata.count(files::transform_key(count)) > 0; ++count) {
    const Transform transform = Transform::of(metadata.extract(files::transform_key(count)).mapped());
    Node* node = document.add(array, transform_element);
    document.add(node, "DataSpace", as_xml_text(transform.from));
    document.add(node, "TransformedSpace", as_xml_text(transform.to));
    document.add(node, "MatrixData", transform.numbers("\n"));
  }
  for (const auto& [name, value] : metadata) document.add_metadata(list, name, value);
  return array;
}

}  // namespace flo::detail::gifti
