#pragma once

// FreeSurfer's files have no fixed extension, so its habits of naming have to tell the format.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

/// In lower case, and without the dot.
inline std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(), lower);
  return extension.erase(0, 1);
}

inline bool is_gzip_name(const std::filesystem::path& path) { return extension_of(path) == "gz"; }

/// The extension before any ".gz".
inline std::string inner_extension_of(const std::filesystem::path& path) {
  return extension_of(is_gzip_name(path) ? path.stem() : path);
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// "CortexLeft" or "CortexRight" by the one of the two marks that comes first in the name, or empty.
inline std::string hemisphere_marked_in(const std::filesystem::path& path, const char* of_left,
                                        const char* of_right) {
  std::string words = '.' + path.filename().string() + '.';
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c == '_' || c == '-'; }, '.');
  const std::size_t left = words.find(of_left);
  const std::size_t right = words.find(of_right);
  return left == right ? "" : left < right ? "CortexLeft" : "CortexRight";
}

inline bool has_freesurfer_side(const std::filesystem::path& path) {
  return !hemisphere_marked_in(path, ".lh.", ".rh.").empty();
}

inline constexpr const char* hemisphere_key = "AnatomicalStructurePrimary";

/// As BIDS, FreeSurfer or the Human Connectome Project would say it.
inline std::string hemisphere_named_in(const std::filesystem::path& path) {
  std::string found = hemisphere_marked_in(path, ".hemi.L.", ".hemi.R.");
  if (found.empty()) found = hemisphere_marked_in(path, ".lh.", ".rh.");
  const std::string name = '.' + path.filename().string();
  const bool is_connectome_name =
      name.find(".L.") != std::string::npos || name.find(".R.") != std::string::npos;
  return found.empty() && is_connectome_name ? hemisphere_marked_in(path, ".L.", ".R.") : found;
}

/// Whether other programs would expect something else than FreeSurfer's surface or values of this name.
inline bool is_foreign_name(const std::filesystem::path& path) {
  return is_among(
      inner_extension_of(path),
      {"1d",   "3ds",    "3mf",   "7z",    "annot", "arrow", "asc",  "bmp",   "bz2", "byu",  "csv",
       "dae",  "dat",    "dcm",   "dfs",   "doc",   "docx",  "dset", "dta",   "dxf", "fbx",  "feather",
       "gif",  "gifti",  "gii",   "glb",   "gltf",  "h5",    "hdf5", "hdr",   "htm", "html", "img",
       "jpeg", "jpg",    "json",  "label", "mat",   "mgh",   "mgz",  "mha",   "mnc", "msh",  "mtx",
       "mz3",  "nc",     "nifti", "nii",   "npy",   "npz",   "nrrd", "obj",   "ods", "off",  "parquet",
       "pdf",  "pickle", "pkl",   "ply",   "png",   "pt",    "rda",  "rdata", "rds", "sav",  "sqlite",
       "stc",  "step",   "stl",   "svg",   "tar",   "tif",   "tiff", "tsv",   "txt", "usd",  "usdz",
       "vtk",  "vtp",    "vtu",   "wrl",   "x3d",   "xls",   "xlsm", "xlsx",  "xml", "xyz",  "xz",
       "yaml", "zip",    "zst"});
}

inline bool is_freesurfer_name(const std::filesystem::path& path) {
  const bool is_usual = is_among(inner_extension_of(path), {"surf", "white", "pial", "orig", "smoothwm",
                                                            "midthickness", "inflated", "sphere", "reg"});
  return is_usual || (has_freesurfer_side(path) && !is_foreign_name(path));
}

/// Whether FreeSurfer's binary may be written under this name. A short ending that is none of FreeSurfer's is
/// taken for some other format's.
inline bool suits_freesurfer(const std::filesystem::path& path) {
  const std::string extension = inner_extension_of(path);
  const bool is_like_extension = (extension.size() == 3 || extension.size() == 4) &&
                                 !is_among(extension, {"area", "crv", "curv", "sulc", "lgi", "mid"});
  return is_freesurfer_name(path) || (!is_like_extension && !is_foreign_name(path));
}

/// Names the formats that users of brains are likely to bring, and says what to do.
inline void refuse_unread_format(const std::filesystem::path& path, std::string_view start) {
  const std::string extension = inner_extension_of(path);
  const std::string kind = extension_of((is_gzip_name(path) ? path.stem() : path).stem());
  if (extension == "nii" &&
      is_among(kind, {"dscalar", "dlabel", "dtseries", "dconn", "pscalar", "ptseries", "pconn", "plabel"}))
    throw InputError("flo does not read CIFTI; make GIFTI of it with wb_command -cifti-separate");
  if (extension == "nii")
    throw InputError("flo does not read NIfTI; make MGH of it with mri_convert, or GIFTI with nibabel");
  if (extension == "npy" || extension == "npz")
    throw InputError("flo does not read NumPy's ." + extension +
                     "; load it in Python, and save it with flo.write_data or flo.write");
  if (extension == "obj" && start.size() > 2 && start.substr(0, 2) == "P " && is_digit(start[2]))
    throw InputError("it is an MNI .obj, and flo reads only Wavefront's; convert it to GIFTI or PLY");
}

}  // namespace flo::detail::files
