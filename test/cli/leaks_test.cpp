// A stranger's model must not carry the user's own files into the output.

#include "cli/tool.hpp"
#include "gltf/sample.hpp"

namespace flo::test {
namespace {

class Leaks : public Tool {
 protected:
  void SetUp() override {
    Tool::SetUp();
    ASSERT_EQ(shell("mkdir private model out && ln -s ../private/photo.png model/link.png && ln -s "
                    "../private model/door")
                  .exit,
              0);
    put("private/photo.png", "\x89PNG SECRET");
    put("model/.env", "SECRET=1");
    put("model/notes.png", "SECRET");
  }

  [[nodiscard]] std::vector<std::string> barred_names() const {
    const std::string whole = path_of("private/photo.png").string();
    return {"../private/photo.png", whole, "link.png", "door/photo.png", ".env", "notes.png"};
  }

  [[nodiscard]] bool has_leaked() const { return shell("grep -rq SECRET out").exit == 0; }
};

TEST_F(Leaks, AnImageMustBeAnImageInTheModelsFolder) {
  put("model/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  for (const std::string& name : barred_names()) {
    put("model/a.mtl", "newmtl a\nmap_Kd " + name + '\n');
    put("model/b.ply", "ply\nformat ascii 1.0\ncomment TextureFile " + name +
                           "\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                           "property float s\nproperty float t\nelement face 1\nproperty list uchar int "
                           "vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n");
    GltfSample sample = GltfSample::square();
    sample.json["images"][0]["uri"] = name;
    put("model/c.bin", sample.bin);
    put("model/c.gltf", sample.with_buffer("c.bin"));
    for (const std::string files : {"a.obj out/a.obj", "a.obj out/a.glb", "b.ply out/b.ply",
                                    "b.ply out/b.glb", "c.gltf out/c.gltf", "c.gltf out/c.glb"}) {
      EXPECT_TRUE(fails(shell("rm -rf out/* && flo fair model/" + files), 0, "'" + name + "' "))
          << name << ' ' << files;
      EXPECT_FALSE(has_leaked()) << name << ' ' << files;
    }
  }
  put("model/a.mtl", "newmtl a\nmap_Kd ../private/photo.png\n");
  EXPECT_EQ(flo("fair model/a.obj out/a.glb --allow-folder private").exit, 0);
  EXPECT_TRUE(has_leaked());
}

TEST_F(Leaks, GeometryFromOutsideIsRefused) {
  const GltfSample sample = GltfSample::square();
  put("private/a.bin", sample.bin);
  const std::string whole = path_of("private/a.bin").string();
  for (const std::string& uri : std::vector<std::string>{"../private/a.bin", "%2e%2e/private/a.bin",
                                                         "door/a.bin", whole, "file://" + whole}) {
    put("model/a.gltf", sample.with_buffer(uri));
    EXPECT_TRUE(fails(flo("fair model/a.gltf out/a.glb"), 1, "outside the model's folder")) << uri;
    EXPECT_EQ(flo("batch fair model/a.gltf --out allowed --force --allow-folder private").exit, 0) << uri;
  }
  EXPECT_FALSE(exists("out/a.glb"));
  put("model/a.shape.gii",
      "<GIFTI><DataArray Dimensionality='1' Dim0='3' DataType='NIFTI_TYPE_UINT8' "
      "Encoding='ExternalFileBinary' ExternalFileName='link.png'/></GIFTI>");
  put("model/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_TRUE(
      fails(flo("render model/a.obj out/a.png --values model/a.shape.gii"), 1, "outside the model's folder"));
}

}  // namespace
}  // namespace flo::test
