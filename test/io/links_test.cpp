// Material files and images, when a mesh is written to another folder.

#include <thread>

#include "io/folder.hpp"

namespace flo::test {
namespace {

namespace fs = std::filesystem;

class LinkedFiles : public InFolder {
 public:
  LinkedFiles() { fs::create_directory(folder / "out"); }

  const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  const std::string library =
      "newmtl a\r\nmap_Kd -s 1 1 1 maps\\my skin.png\r\nbump -imfchan l C:\\art\\bump.png\r\nmap_Ks "
      "gone.png\r\n";

  static std::string image_of(const std::string& name) { return "\x89PNG " + name; }

  /// A model in a folder of that name, whose images hold the name too.
  [[nodiscard]] io::Mesh model(const std::string& name,
                               const std::string& statement = "mtllib a.mtl\n") const {
    fs::create_directories(folder / name / "maps");
    for (const char* image : {"/maps/my skin.png", "/bump.png"})
      std::ofstream(folder / (name + image)) << image_of(name);
    std::ofstream(folder / name / "a.mtl", std::ios::binary) << library;
    return load(name + "/a.obj", statement + triangle);
  }

  [[nodiscard]] std::ptrdiff_t count_in_out() const {
    return std::distance(fs::recursive_directory_iterator(folder / "out"), {});
  }
};

TEST_F(LinkedFiles, AnObjTakesItsMaterialsAndImagesAlong) {
  const io::Mesh mesh = model("one");
  for (int run = 0; run < 2; ++run) EXPECT_EQ(saved("out/b.obj", mesh), mesh.file_bytes());
  EXPECT_EQ(bytes_of(folder / "out/a.mtl"), library);
  EXPECT_EQ(bytes_of(folder / "out/maps/my skin.png"), image_of("one"));
  EXPECT_EQ(bytes_of(folder / "out/bump.png"), image_of("one"));
  EXPECT_EQ(count_in_out(), 5);
}

TEST_F(LinkedFiles, AnotherFileOfThatNameIsLeftAndTheOriginalIsNamed) {
  io::write(folder / "out/one.obj", model("one"));
  EXPECT_EQ(saved("out/two.obj", model("and two", "mtllib a.mtl gone.mtl\r\n")),
            "mtllib ../and two/a.mtl\r\nmtllib gone.mtl\r\n" + triangle);
  EXPECT_EQ(bytes_of(folder / "out/bump.png"), image_of("one"));
  EXPECT_EQ(count_in_out(), 6);
}

TEST_F(LinkedFiles, NothingIsCopiedOutsideTheOutputsFolderOrForAWholePath) {
  const std::string whole = "mtllib " + (folder / "one/a.mtl").string() + '\n';
  EXPECT_EQ(saved("out/a.obj", model("one", whole)), whole + triangle);
  EXPECT_EQ(saved("out/a.obj",
                  io::read(put("one/maps/a.obj", "mtllib ../a.mtl\n" + triangle), 0, {folder / "one"})),
            "mtllib ../one/a.mtl\n" + triangle);
  EXPECT_FALSE(fs::exists(folder / "a.mtl"));
  EXPECT_EQ(count_in_out(), 1);
}

TEST_F(LinkedFiles, APlyKeepsItsTextureFile) {
  const auto ply = [&](const std::string& image) {
    return saved("a.ply", load("a.obj", triangle)).insert(4, "comment TextureFile " + image + '\n');
  };
  for (const std::string name : {"one", "two"}) {
    EXPECT_EQ(model(name).face_count(), 1);
    EXPECT_EQ(saved("out/" + name + ".ply", load(name + "/a.ply", ply("bump.png"))),
              ply(name == "one" ? "bump.png" : "../two/bump.png"));
  }
  EXPECT_EQ(bytes_of(folder / "out/bump.png"), image_of("one"));
}

TEST_F(LinkedFiles, WritersAtOnceNeverGetEachOthersImages) {
  const std::vector<std::string> names{"a", "b", "c", "d"};
  std::vector<io::Mesh> meshes(names.size());
  std::transform(names.begin(), names.end(), meshes.begin(),
                 [&](const std::string& name) { return model(name); });
  std::vector<std::thread> writers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    writers[i] = std::thread([&, i] { io::write(folder / "out" / (names[i] + ".obj"), meshes[i]); });
  for (std::thread& writer : writers) writer.join();
  for (const std::string& name : names) {
    const std::string bytes = bytes_of(folder / "out" / (name + ".obj"));
    const fs::path images = (folder / "out" / bytes.substr(7, bytes.find('\n') - 7)).parent_path();
    EXPECT_EQ(bytes_of(images / "bump.png") + bytes_of(images / "maps/my skin.png"),
              image_of(name) + image_of(name));
  }
}

}  // namespace
}  // namespace flo::test
